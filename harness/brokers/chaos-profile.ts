import type { Cluster, ClusterPlan, Topic, TopicOf } from "../cluster/cluster.js";
import type { CaseDefinition, Setup } from "../runner/case.js";
import { isAtLeast } from "../runtime/install/versions.js";
import type { UpgradePath } from "../runtime/topology.js";
import type { Values } from "../settings/values.js";
import type { PipelineProfile } from "./pipeline-profile.js";

export type DescribedSetup<C extends Cluster = Cluster> = Setup<C> & Pick<CaseDefinition, "setting">;

/** What `chaos` needs to know of a broker. */
export interface ChaosProfile<C extends Cluster = Cluster> {
  /** About how long the broker takes to act on a failure, and to recover from one. They pace the schedule. */
  noticesWithinMs: number;
  recoversWithinMs: number;
  /** Settings under which no anomaly is excusable. */
  safe(survivesPowerLoss: boolean): DescribedSetup<C>;
  /** Takes the rig's cluster for a user's config, which has to last one fault, to one that lasts many. */
  configured(setup: DescribedSetup<C>, values: Values, ownDisks: boolean): DescribedSetup<C>;
  /** Gives any setup its partitions, and clients that work in batches and keep each key in order across two workers. */
  underLoad(setup: DescribedSetup<C>): DescribedSetup<C>;
  /** A quick sign that acknowledged events are gone. Only the final read convicts. */
  showsLoss(topic: TopicOf<C>, acknowledged: number): Promise<boolean>;
  /** What an operator would do to get clients past lost events, where they don't get there alone. */
  moveOnFromLoss?(topic: TopicOf<C>): Promise<void>;
  /** The same cluster with two versions, for `rolling-upgrade`. `version` is the config's. */
  upgradable?(cluster: ClusterPlan<C>, version?: string): ClusterPlan<C>;
  /** Its publishers keep each key on its partition when the topic grows. */
  pinsKeys?: boolean;
  /** Only where the broker has transactions. */
  pipeline?: PipelineProfile<C>;
  /** What a schedule of format 1 means by a setting that it leaves out, by scope and key. */
  implied(nodes: number): Record<string, Record<string, string>>;
}

/** From a config's version to the newest. Where that is the one that runs, from an earlier one to it. */
export const upgradeFor = (version: string | undefined, earlier: string, newest: string): UpgradePath =>
  version === undefined || isAtLeast(version, newest) ? { from: earlier } : { to: newest };

export const CHAOS_WORKERS = 2;

export const holdsFewerThan = async (topic: Topic, acknowledged: number): Promise<boolean> =>
  (await topic.storedCount()) < acknowledged;
