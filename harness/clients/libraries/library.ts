import type { DamageName } from "../../history/anomalies.js";
import type { Installable } from "../../runtime/program.js";
import type { DriverOptions, DriverProgram, DriverRole } from "../protocol.js";
import { isPromised, TERMS_OF, type ClientPromise } from "./promises.js";

const OF_ANY_SEND: ClientPromise[] = ["no-duplicates", "ordered", "recovers"];
const ON_ONE_NODE: ClientPromise[] = ["no-loss", ...OF_ANY_SEND];

/** The promises that each trial puts to the test. */
export const JUDGED_IN = {
  concurrent: ON_ONE_NODE,
  "concurrent-once": ["no-loss"],
  "reply-lost": ON_ONE_NODE,
  "requests-lost": ON_ONE_NODE,
  "reply-timeout": ON_ONE_NODE,
  "request-timeout": ON_ONE_NODE,
  "retry-overtaken": ON_ONE_NODE,
  "request-held": ON_ONE_NODE,
  "leader-change": ["survives-failover", ...OF_ANY_SEND],
  "repeated-id": ON_ONE_NODE,
  crash: ["survives-crash"],
  rebalance: ["no-skips"],
  stop: ["no-skips", "clean-stop"],
  abort: ["atomic"],
  restart: ["recovers"],
  "commit-unanswered": ["atomic"],
  "late-abort": ["atomic"],
} satisfies Record<string, ClientPromise[]>;

export type TrialName = keyof typeof JUDGED_IN;

/** It is a defect if it breaks a promise, and otherwise just what these settings do. */
export interface KnownDamage {
  trials: TrialName[];
  shows: DamageName[];
  why: string;
  /** A race decides whether it shows, so it is tolerated where it would be expected. */
  isRacy?: boolean;
}

/** One role of a library on one set of settings. */
export interface Usage {
  /** Over the library's defaults, by its own names. */
  settings?: DriverOptions["settings"];
  /** What its own docs promise on these settings, besides what every library does. */
  promises: ClientPromise[];
  damage?: KnownDamage[];
  /** In place of the role's usual trials. */
  only?: TrialName[];
  /** It has no time-out that a trial could outlast. */
  neverTimesOut?: boolean;
}

/** A role that a profile leaves out is already at its safest on the defaults, or the library lacks it. */
export interface Profile extends Partial<Record<DriverRole, Usage>> {
  name: string;
  /** In place of the library's, for a defect that a later version mends. */
  version?: string;
}

export interface Library {
  broker: string;
  /** In case ids, and for `--client`. */
  name: string;
  /** What its registry calls it, which names it too. */
  packageName: string;
  /** The pinned one. The user's own driver has none. */
  version?: string;
  /** The version is another that the user named, whose defaults may differ. */
  isUnpinned?: boolean;
  /** Its driver on that version of it. The version has only digits, letters, dots and dashes. */
  driver(version: string): Installable<DriverProgram>;
  /** `defaults` first, then `safest` unless the defaults are that already. */
  profiles: [Profile, ...Profile[]];
}

export const SAFEST = "safest";

export const safestUsage = ({ profiles }: Library, role: DriverRole): Usage | undefined =>
  profiles.find(({ name }) => name === SAFEST)?.[role] ?? profiles[0][role];

/** The known damage that breaks a promise, with only what breaks one. */
export const defectsIn = ({ promises, damage = [] }: Usage): KnownDamage[] =>
  damage.flatMap((known) => {
    const made = known.trials.flatMap((trial) => JUDGED_IN[trial]).filter((promise) => isPromised(promise, promises));
    const shows = known.shows.filter((name) => made.some((promise) => TERMS_OF[promise].brokenBy.includes(name)));
    return shows.length > 0 ? { ...known, shows } : [];
  });
