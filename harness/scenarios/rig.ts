import type { LoadRoom } from "../app/publisher/load.js";
import type { Cluster } from "../cluster/cluster.js";
import type { Case, Setup } from "../runner/case.js";
import type { Run } from "../runner/run.js";
import { shortDuration, type PromiseName } from "../settings/promises.js";
import type { Scenario } from "./scenario.js";
import type { Sender } from "./sender.js";

export interface RiggedScenario<C extends Cluster = Cluster> extends Scenario<C> {
  /** Where it needs another cluster or client than the rig's. */
  setup?: Partial<Setup<C>>;
  startSender?(run: Run<C>): Promise<Sender>;
}

export interface Confirmed {
  /** The node and the key. */
  name: string;
  expected: string;
  actual: string | undefined;
}

/** A user's config as a cluster that this machine can run, and the scenarios for it. */
export interface Rig<C extends Cluster = Cluster> {
  /** Its producer sends only the closing event. */
  setup: Setup<C>;
  /** The producer under test. */
  startSender(run: Run<C>): Promise<Sender>;
  /** What has to be installed for it. */
  driver?: Case["driver"];
  /** A load that passed a size limit would stall, through no fault of the cluster's. */
  room?: LoadRoom;
  /** That producer, in words. */
  client: string;
  /** Likewise the consumer, where the config has one. */
  consumer?: string;
  /** In the order in which they run: those that most often find something come first. */
  scenarios: RiggedScenario<C>[];
  /** The settings that were applied, each beside what the running cluster says. */
  readBack(run: Run<C>): Promise<Confirmed[]>;
  /** The time within which `available` has writes and consuming resume. */
  resumesWithinMs: number;
  /** How the test differs from the real thing: its size and its timers. */
  notes: string[];
  /** The settings of the config for which the test cluster has another value. */
  replaced?: string[];
  /** Why a promise can't pass here, whatever the scenarios show. */
  untestable?: Partial<Record<PromiseName, string>>;
}

/** A note for the timers whose test value, in milliseconds, is below the user's. */
export function shortened(timers: Record<string, [ownMs: number, testMs: number]>): string[] {
  const cut = Object.entries(timers).filter(([, [own, test]]) => test < own);
  const list = cut.map(
    ([key, [own, test]]) =>
      `${key} ${own === 0 ? "0" : shortDuration(own)} to ${test === 0 ? "0" : shortDuration(test)}`,
  );
  return list.length > 0 ? [`Timers shortened: ${list.join(", ")}.`] : [];
}

export const scaled = (what: string, own: number, test: number): string[] =>
  test < own ? [`Scaled down from ${own} ${what} to ${test}, with the replication settings kept.`] : [];
