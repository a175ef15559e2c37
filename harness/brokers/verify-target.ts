import type { ClientSpec } from "../clients/protocol.js";
import type { Cluster, ClusterPlan, TopicOf, TopicOn, TopicSettingsOf } from "../cluster/cluster.js";

/** Where the service finds a topic. */
export interface BrokerAddress {
  url: string;
  topic: string;
  group: string;
}

/** What `verify` needs to know about a broker, besides what every case does. */
export interface VerifyTarget<C extends Cluster = Cluster> {
  /** The smallest cluster that loses nothing when its broker is killed. */
  plan: ClusterPlan<C>;
  /** How many such clusters a core carries, with their services. */
  clustersPerCore: number;
  /** Where instances share work only by partition: a topic with two. */
  twoPartitions?: TopicSettingsOf<C>;
  /** A consumer that has reached an event has been given all before it in the partition. */
  redeliversInOrder?: boolean;
  /** A read of a topic takes long, and `storedCount` changes whenever its answer would. */
  isSlowToRead?: boolean;
  /** The requests that record a consumer's progress, by the tap's types. */
  confirms: RegExp;
  /** The requests that leave anything behind, those among them. The others read, or keep a session alive. */
  isStep(type: string): boolean;

  /** For a further topic that the same group reads. */
  beside?(first: TopicOf<C>): TopicSettingsOf<C>;
  addressOf(on: TopicOn<C>): BrokerAddress;
  /** Passes no link, so that the tap sees only the service. It stores an event each time that it is sent. */
  producerOf(on: TopicOn<C>): ClientSpec;
  /** Readies the group of these topics, and removes what an earlier service kept in the broker. */
  prepare?(cluster: C, topics: TopicOf<C>[]): Promise<unknown>;
  /** The node that the service talks to. */
  brokerNode(on: TopicOn<C>): Promise<string>;
  /** Does now what the broker would do once the members' time-outs had passed. */
  endSessions(on: TopicOn<C>): Promise<void>;
  /** Moves the group, which has no members, past all that the topic holds. */
  skipAll(on: TopicOn<C>): Promise<unknown>;
  /** Ends the wait before an event that was delivered and never confirmed can be delivered again. */
  redelivery?: { hurry(on: TopicOn<C>): Promise<void>; afterMs: number };
  /** Where handing an event out changes the broker's state: the type of that reply, and whether all are handed out. */
  delivery?: { type: string; hasHandedOutAll(on: TopicOn<C>): Promise<boolean> };
  /** Where any member may get any event: how many members have one that they have not confirmed. */
  membersInDebt?(on: TopicOn<C>): Promise<number>;
  /** Why the broker gives work to only one instance at a time, if it does. */
  whyOneAtATime?(on: TopicOn<C>): Promise<string | undefined>;
  /** Why what is unconfirmed will never be delivered again, if the broker's state shows that. */
  whyAbandoned?(on: TopicOn<C>): Promise<string | undefined>;
}
