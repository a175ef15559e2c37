import type { Library, Usage } from "../clients/libraries/library.js";
import type { Cluster, TopicOf } from "../cluster/cluster.js";
import type { Setup } from "../runner/case.js";
import type { Setting } from "../settings/model.js";
import type { Values } from "../settings/values.js";

export type SenderRole = "producer" | "transactions";

/** How a library is set up to send as a config says. */
export interface SenderSetup extends Pick<Usage, "settings"> {
  /** The profile's whose promises and defects come nearest. */
  usage?: Usage;
  /** How many replicas a Redis producer waits for, if not all. */
  replicas?: number;
  /** The config's settings that it can't be given. */
  lacking?: Setting[];
  /** Those that are left to a default which is known only for the pinned version. */
  unknown?: Setting[];
}

/** Where a broker's client libraries are tried. The servers are at their safest, so that any damage is the client's. */
export interface Court<C extends Cluster = Cluster> {
  /** The smallest cluster that has all that a client may use. */
  single(partitions: number): Setup<C>;
  /** One in which another node can take over from the one that clients write to. */
  failover: Setup<C>;
  /** That node's role. */
  leaderRole: string;
  /** That node keeps a copy itself, so a client may be told of an event that no other node has. */
  leaderKeepsCopy: boolean;
  /** A producer can come back while a request of its old connection is still on its way. */
  letsRequestBeOvertaken: boolean;
  hasTransactions: boolean;
  /** How many partitions two consumers need to get some events each. */
  sharedPartitions: number;
  sending(library: Library, values: Values, role: SenderRole): SenderSetup;
  /** Gives the group a place to start from, where a library's default is to begin at the end. */
  prepareGroup?(topic: TopicOf<C>): Promise<void>;
}
