import type { Handling } from "../app/worker/handling.js";
import type { Cluster, ClusterPlan, TopicSettingsOf } from "../cluster/cluster.js";
import type { Readings } from "../cluster/readings.js";
import type { AnomalyName, DamageName } from "../history/anomalies.js";
import type { Installable } from "../runtime/program.js";
import type { CaseResult } from "./result.js";
import type { ApplicationSettings } from "./run-options.js";
import type { Run } from "./run.js";

/** The part of a case that is the same on every broker. */
export interface Experiment<C extends Cluster = Cluster> {
  name: string;
  /** The statement that it puts to the test. */
  shows: string;
  /** What must appear. With none, the case is safe, and needs `twin` or `bite`. */
  expect: DamageName[];
  /** What may appear too, and why it follows from the story. */
  tolerate?: Partial<Record<AnomalyName, string>>;
  /** The unsafe case, in the same row, that has the same fault with the protection off. Or several of those. */
  twin?: string | string[];
  /** For an unsafe case that is no other's twin: why nothing protects against its fault. */
  noTwin?: string;
  /** Where there is no protection to turn off: the claim that shows the fault bit. The story must record it. */
  bite?: string;
  /** The shared scenario that it tells, if any. */
  scenario?: string;
  /** The story injects nothing: what it sends is enough to do the damage, or to show that none is done. */
  loadIsFault?: boolean;
  /**
   * A cluster that isn't back this long after healing is a `no-recovery`. Without it that is a missed deadline, which
   * convicts nobody, unless the case expects `no-recovery`.
   */
  recoveryMs?: number;
  handling?: Handling;
  /** What every probe reads besides the topic's own readings. */
  readings?(run: Run<C>): Readings;
  story(run: Run<C>): Promise<void>;
}

export interface CaseDefinition<C extends Cluster = Cluster> extends Experiment<C>, ApplicationSettings<C> {
  /** The setting that makes the difference, in words. */
  setting: string;
  cluster?: ClusterPlan<C>;
  topic?: TopicSettingsOf<C>;
  /** A client that the story needs installed. Where that can't be done on this machine, the case is skipped. */
  driver?: Installable<unknown>;
  /** Of `clients`: the library on trial. */
  library?: CaseResult["library"];
  /** The story changes the cluster for good, so no other case gets it afterwards. */
  spoilsCluster?: boolean;
  /** The deadline for the whole story; five minutes by default. */
  withinMs?: number;
  /** Words the result with what only the story knows, such as the usual fix. It can't change the outcome. */
  explain?(result: CaseResult): Partial<Pick<CaseResult, "reason" | "brokerState">>;
  /** An interruption doesn't cut the story off: it watches `run.interrupted`, and finishes early. */
  windsDown?: boolean;
}

/** The cluster and the clients' settings that a case runs on. */
export type Setup<C extends Cluster = Cluster> = { cluster: ClusterPlan<C> } & Pick<
  CaseDefinition<C>,
  "topic" | "producer" | "consumer" | "spoilsCluster"
>;

export interface Case extends CaseDefinition {
  /** `broker/row/case` */
  id: string;
  cluster: ClusterPlan;
  twinIds?: string[];
}

/** A row's cases for one broker. They run on `cluster` unless they name another. */
export function defineCases<C extends Cluster>(
  row: string,
  cluster: ClusterPlan<C>,
  definitions: NoInfer<CaseDefinition<C>>[],
): Case[] {
  const idOf = (name: string): string => {
    if (![row, name].every((part) => /^\w[\w.-]*$/.test(part))) throw new Error(`"${row}/${name}" can't name a folder`);
    return `${cluster.broker}/${row}/${name}`;
  };
  return definitions.map((definition) => ({
    cluster,
    ...definition,
    id: idOf(definition.name),
    twinIds: [definition.twin ?? []].flat().map(idOf),
  }));
}
