import type { Scope } from "./model.js";
import type { Demands, PromiseName } from "./promises.js";
import type { Values } from "./values.js";

export type ScenarioName =
  | "consumer-away"
  | "consumer-killed"
  | "controller-killed"
  | "cut-off"
  | "disk-lost"
  | "killed"
  | "killed-in-transactions"
  | "memory-full"
  | "new-group"
  | "power-loss"
  | "reply-lost"
  | "requests-lost"
  | "restarted"
  | "restarted-at-once"
  | "rolling-upgrade"
  | "sentinel-killed"
  | "stale-primary"
  | "zone-loss"
  | "zookeeper-killed";

/** The faults that take one node that stores events down under traffic. */
export const NODE_DOWN: ScenarioName[] = ["killed", "restarted", "killed-in-transactions", "sentinel-killed"];

/**
 * A known way for a config to break a promise. It explains a failure, proposes the change, and keeps a promise from
 * passing when the faults happened not to show it.
 */
export interface Weakness {
  /** None for what only follows from another change, such as a node for a new copy. */
  promises: PromiseName[];
  scope: Scope;
  key: string;
  /** The least value that removes it. */
  to: string;
  reason: string;
  /** The faults that can show it. With none, it is known from the settings alone. */
  faults: ScenarioName[];
  /** It follows by arithmetic, over a longer time than a test can wait. */
  isComputed?: boolean;
  /** It needs no fault, so it may be behind a loss in any. */
  strikesAnyTime?: boolean;
  /** Removing it breaks another promise, whatever else is changed. */
  costs?: { promise: PromiseName; choices: string };
}

export type FindWeaknesses = (values: Values, demands: Demands) => Weakness[];

/** For a list of rules: the weakness if its condition holds. */
export const when = (
  holds: boolean,
  promises: PromiseName | PromiseName[],
  [scope, key, to]: [Scope, string, string | number | boolean],
  reason: string,
  faults: ScenarioName[] = [],
): Weakness[] => (holds ? [{ promises: [promises].flat(), scope, key, to: String(to), reason, faults }] : []);
