import type { StateTable } from "../app/database.js";
import type { Publisher } from "../app/publisher/publisher.js";
import type { Handling, WorkerSetup } from "../app/worker/handling.js";
import type { AppEvent } from "../clients/event.js";
import type { ClientSpec } from "../clients/protocol.js";
import type { Cluster, ConsumerSettingsOf, ProducerSettingsOf, StoredEvent, Topic } from "../cluster/cluster.js";
import type { Condition } from "../support/wait.js";

/** What a case says about its application. A story's publishers and workers start with these unless it says otherwise. */
export interface ApplicationSettings<C extends Cluster> {
  producer?: ProducerSettingsOf<C>;
  consumer?: ConsumerSettingsOf<C>;
  handling?: Handling;
  /** The story runs a consumer of its own and ends with `conclude`, so the reference tables are not probed. */
  ownConsumer?: boolean;
  /** Keeps nothing for each event, so memory stays flat under any load. `visitors` and `ageMs` then know none. */
  forgetsEvents?: boolean;
}

export interface PublisherOptions<C extends Cluster> {
  topic?: Topic;
  producer?: ProducerSettingsOf<C>;
  /** Another client than the topic's own, such as `kafkaJavaProducer(…)`. */
  client?: ClientSpec;
}

export interface WorkerOptions<C extends Cluster> {
  topic?: Topic;
  consumer?: ConsumerSettingsOf<C>;
  /** Another client than the topic's own. */
  client?: WorkerSetup["client"];
  handling?: Handling;
  /** Reads outside the group, after the position saved in Postgres if there is one. */
  asReader?: boolean;
  /** The member whose share it takes over, from 0. By default it is a further one. */
  index?: number;
}

export interface Ending {
  /** The topic that counts at the end, if not the case's own. */
  topic?: Topic;
  /**
   * For a fault that took data from a disk: stops the application, and has the healed broker drop its caches first.
   * One that still caches what is gone would keep the next reader waiting for the rest.
   */
  fromDisk?: boolean;
  /** Sends the closing event. By default the newest publisher that is alive, or a new one. */
  publisher?: Pick<Publisher, "persist">;
  /** False if a worker would repeat effects that the story has applied by other means. */
  worker?: false;
  /** When the workers have had all that they will get. By default, when the group has no lag. */
  drained?(closing: AppEvent): Condition;
  /** Records more that follows from the final read. */
  afterRead?(stored: readonly StoredEvent[]): Promise<void>;
  /** Also judges this table as a rebuilt state. */
  judgeState?: StateTable;
}

export interface AimOptions {
  /** Who had each role earlier, in place of who has it now. */
  holders?: ReadonlyMap<string, string | undefined>;
  /** As on a pod with no volume: a node that restarts has lost its disk. */
  isEphemeral?: boolean;
}
