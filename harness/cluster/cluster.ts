import type { ZodType } from "zod";
import type { Endpoint, NodeClientSpec } from "../clients/protocol.js";
import type { Deployment } from "../runtime/deployment.js";
import type { Capability } from "../runtime/program.js";
import type { LinkSpec, NextPort, Topology } from "../runtime/topology.js";
import type { Progress } from "../support/progress.js";
import type { Condition } from "../support/wait.js";
import type { Readings } from "./readings.js";

/** For `read({ uncached: true })`, which may have a long or a damaged log to get through. */
export const FINAL_READ_DEADLINE_MS = 240_000;

export interface StoredEvent {
  event: string;
  partition: string;
  position: string;
  /** Of the payload as it was read. */
  checksum?: number;
  /** If asked for: the payload, the headers' values and the key, a line each. */
  text?: string;
}

/** Which worker a consumer is for. */
export interface Member {
  name: string;
  /** Counts a case's workers from 0. */
  index: number;
}

/**
 * One case's topic, with one consumer group that starts at its beginning.
 * Clients go through the faults; everything else here goes around them.
 */
export interface Topic<ProducerSettings = object, ConsumerSettings = object> {
  /** With no settings, the safest client that the broker has. */
  producer(settings?: ProducerSettings): NodeClientSpec;
  consumer(member: Member, settings?: ConsumerSettings): NodeClientSpec;
  /** A consumer outside the group, of a topic with one partition: from after a position, or from what is left. */
  reader(after?: string): NodeClientSpec;
  /** For a driver in any language. */
  endpoint(): Endpoint;

  /** The broker's own view, for the history. */
  readings(): Readings;
  /** How many entries the broker has stored so far, repeats included. */
  storedCount(): Promise<number>;
  /** How many entries the group has not yet confirmed. */
  lag(): Promise<number>;
  /** How many consumers the broker counts as settled members of the group. */
  members(): Promise<number>;
  /** The node that takes the first partition's writes: its leader, a bookie of its ensemble, the primary. */
  leader(): Promise<string>;
  /** The nodes that the broker counts on for the next write: the ISR, the live bookies, the primary and its replicas. */
  inSync(): Promise<string[]>;
  /** All that a new reader gets, each partition in log order. `uncached` may disturb clients to get past caches. */
  read(options?: { uncached?: boolean; withText?: boolean }): Promise<StoredEvent[]>;

  /** Moves the group, which has no members, back to the beginning. */
  rewind(): Promise<void>;
  /** Leaves the cluster fit for the next case. */
  remove(): Promise<void>;
}

export interface Cluster<T extends Topic = Topic, TopicSettings = object> {
  readonly deployment: Deployment;
  /** Returns once the topic takes writes. */
  createTopic(name: string, settings?: TopicSettings): Promise<T>;
  /** Starts a node that is down, on whatever its disk still holds, and waits until it serves. */
  startNode(name: string): Promise<void>;
  /** Every node serves, and every copy is in sync. */
  isHealthy(): Promise<boolean>;
  /** As the running servers and the clients report them. */
  versions(): Promise<Record<string, string>>;
  /** Closes the probes' connections. The deployment is stopped afterwards. */
  close(): Promise<void>;
}

/** A cluster that is yet to start. Cases with equal plans share one. */
export interface ClusterPlan<C extends Cluster = Cluster, Layout extends Topology = Topology> {
  broker: string;
  /** All that tells it apart from the broker's other plans, as JSON. */
  settings: object;
  /** What a case may set. A plan that takes no settings has no schema for them. */
  schemas: Record<"topic" | "producer" | "consumer", ZodType> & { cluster?: ZodType };
  /** Without them a fault can be given a node, but not aimed at a role. */
  roles?: Roles<C>;
  lay(nextPort: NextPort): Layout;
  /** What it asks of the machine beyond what its topology shows. */
  needs?: Capability[];
  /** Installs what the clients need; the runtime provides the servers. */
  installClient?(progress: Progress): Promise<unknown>;
  /** Starts the nodes. If it throws, it leaves no connection open. */
  start(deployment: Deployment<Layout>): Promise<C>;
}

/** The same cluster, for a case that asks more of the machine. */
export const needing = <Plan extends Pick<ClusterPlan, "needs">>(plan: Plan, ...needs: Capability[]): Plan => ({
  ...plan,
  needs: [...(plan.needs ?? []), ...needs],
});

export type TopicOf<C extends Cluster> = Awaited<ReturnType<C["createTopic"]>>;
export type TopicSettingsOf<C extends Cluster> = Parameters<C["createTopic"]>[1];
export type ProducerSettingsOf<C extends Cluster> = Parameters<TopicOf<C>["producer"]>[0];
export type ConsumerSettingsOf<C extends Cluster> = Parameters<TopicOf<C>["consumer"]>[1];

export interface TopicOn<C extends Cluster> {
  cluster: C;
  topic: TopicOf<C>;
}

/** What a broker's nodes are for, so that a fault can be aimed at "the leader" on any broker. */
export interface Roles<C extends Cluster = Cluster> {
  /** Each finds the node that has the role now, if one has. */
  holders: Record<string, { find(on: TopicOn<C>): Promise<string | undefined> }>;
  /** The role that takes the first partition's writes. */
  writer: string;
  /** The roles whose disk the cluster can do without. */
  wipeable: string[];
  /** The file in which those keep the first partition's newest events, as a pattern below their data folder. */
  logFile(on: TopicOn<C>): string;
  /** Picks the links without which the writer holds the only copy of a new event. */
  isFollowerLink(link: LinkSpec, writer: string): boolean;
  /** The nodes that shut themselves down by design after this fault, and that a supervisor would start again. */
  haltsAfter?(on: TopicOn<C>, fault: { kind: string; role: string }): string[];
  /** False if a wiped node's copies are never made again, so that a second wipe would be a second lost disk. */
  repairsDisks?(on: TopicOn<C>): Promise<boolean>;
  /** A node that returns without some of its writes is not given them again. */
  keepsHoles?: boolean;
  /** The broker no longer counts on this node, which is down, or has no other to turn to. */
  hasMovedOnFrom(on: TopicOn<C>, node: string): Promise<boolean>;
  /** What an operator can do to this broker. A fault that needs one that is left out doesn't apply to it. */
  upgrading?: Upgrading<C>;
  partitioning?: Partitioning<C>;
  moveOff?(on: TopicOn<C>, node: string): Move;
}

export interface Upgrading<C extends Cluster> {
  /** As that running node reports it. */
  versionOf(on: TopicOn<C>, node: string): Promise<string>;
  /** The step that follows once every node has the new version. */
  finalize?(on: TopicOn<C>): Promise<void>;
}

export interface Partitioning<C extends Cluster> {
  /** As the broker counts the topic's partitions. */
  count(on: TopicOn<C>): Promise<number>;
  growTo(on: TopicOn<C>, count: number): Promise<void>;
}

/** The broker's own way to take the copies off a node. */
export interface Move {
  carryOut(): Promise<void>;
  /** As the broker reports it. */
  done: Condition;
  /** Lets the node hold copies again. */
  undo(): Promise<void>;
}
