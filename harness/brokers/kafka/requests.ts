import * as kafka from "@platformatic/kafka";
import type { API, ConfigResourceTypeValue, fetchV12, metadataV12, Reader } from "@platformatic/kafka";
import { reasonOf, request } from "./ask.js";
import { featureLevels, type Features } from "./features.js";
import type { Properties } from "./java.js";

export interface PartitionState {
  topic: string;
  partition: number;
  /** -1 if there is none. */
  leader: number;
  leaderEpoch: number;
  replicas: number[];
  isr: number[];
}

export type PartitionId = Pick<PartitionState, "topic" | "partition">;

/** What one broker believes. */
export interface Metadata {
  brokers: number[];
  partitions: PartitionState[];
}

const CHANGE_TIMEOUT_MS = 8000;
const [TOPIC_RESOURCE, BROKER_RESOURCE] = [2, 4] as const;
const [UNCOMMITTED, COMMITTED] = [0, 1];
const NO_EPOCH = -1;
const CONSUMER = -1;
/** Any replica answers this id, with the end of its own log. */
const DEBUGGER = -2;

function only<T>([item]: T[]): T {
  if (item === undefined) throw new Error("the broker's answer is empty");
  return item;
}

export const apiVersions = request(({ send }): Promise<object> => send(kafka.apiVersionsV3, "probe", "1"));

/** Of these topics or, with none, of all. */
export const metadata = request(async ({ send }, names: string[]): Promise<Metadata> => {
  const answer = await send(kafka.metadataV12, names.length > 0 ? names : null).catch((error: unknown) => {
    // An unknown topic or a partition without a leader is an error to the library, and an answer to us.
    if (error instanceof kafka.ResponseError) return error.response as metadataV12.MetadataResponse;
    throw error;
  });
  const partitions = answer.topics.flatMap(({ name, partitions }) =>
    partitions.map(({ partitionIndex: partition, leaderId: leader, leaderEpoch, replicaNodes, isrNodes }) => {
      return { topic: name ?? "", partition, leader, leaderEpoch, replicas: replicaNodes, isr: isrNodes };
    }),
  );
  return { brokers: answer.brokers.map(({ nodeId }) => nodeId), partitions };
});

const OFFSET_QUERIES = {
  logStart: { replica: CONSUMER, isolation: UNCOMMITTED, timestamp: -2n },
  lastStable: { replica: CONSUMER, isolation: COMMITTED, timestamp: -1n },
  highWatermark: { replica: CONSUMER, isolation: UNCOMMITTED, timestamp: -1n },
  logEnd: { replica: DEBUGGER, isolation: UNCOMMITTED, timestamp: -1n },
  localLogStart: { replica: CONSUMER, isolation: UNCOMMITTED, timestamp: -4n },
  lastTiered: { replica: CONSUMER, isolation: UNCOMMITTED, timestamp: -5n },
};

export type OffsetKind = keyof typeof OFFSET_QUERIES;

export const offset = request(async ({ send }, { topic, partition }: PartitionId, kind: OffsetKind) => {
  const { replica, isolation, timestamp } = OFFSET_QUERIES[kind];
  const partitions = [{ partitionIndex: partition, currentLeaderEpoch: NO_EPOCH, timestamp }];
  const { topics } = await send(kafka.listOffsetsV9, replica, isolation, [{ name: topic, partitions }]);
  return Number(only(only(topics).partitions).offset);
});

/** Leaves the batches as bytes, since the library's own parser checks no checksum and lacks Java's Snappy and ZSTD. */
function readFetch(_correlationId: number, _key: number, _version: number, answer: Reader) {
  const after = (unusedBytes: number) => answer.skip(unusedBytes);
  const [THROTTLE, SESSION, INDEX, WATERMARKS, PREFERRED_REPLICA] = [4, 4, 4, 24, 4];
  const readPartition = () => ({
    code: after(INDEX).readInt16(),
    aborted: after(WATERMARKS).readArray(() => ({ producerId: answer.readInt64(), firstOffset: answer.readInt64() })),
    bytes: after(PREFERRED_REPLICA).readBytes(),
  });
  const code = after(THROTTLE).readInt16();
  const topics = after(SESSION).readArray(() => ({ name: answer.readString(), all: answer.readArray(readPartition) }));
  return code === 0 ? only(only(topics).all) : { code, aborted: [], bytes: Buffer.alloc(0) };
}

type RawFetch = API<fetchV12.FetchRequest, ReturnType<typeof readFetch>>;

export const fetch = request(async ({ send }, id: PartitionId, from: number, readUncommitted: boolean) => {
  const [WAIT_MS, MIN_BYTES, MAX_BYTES, NO_SESSION] = [100, 1, 2 ** 20, 0];
  const { api: own, createRequest } = kafka.fetchV12;
  const api: RawFetch = kafka.createAPI(own.key, own.version, createRequest, readFetch);
  const place = { partition: id.partition, fetchOffset: BigInt(from), partitionMaxBytes: MAX_BYTES };
  const partitions = [{ ...place, currentLeaderEpoch: NO_EPOCH, lastFetchedEpoch: NO_EPOCH }];
  // In this version a topic's id is its name.
  const topics = [{ topicId: id.topic, partitions }];
  const isolation = readUncommitted ? UNCOMMITTED : COMMITTED;
  const fetched = await send({ api }, WAIT_MS, MIN_BYTES, MAX_BYTES, isolation, NO_SESSION, NO_EPOCH, topics, [], "");
  if (fetched.code !== 0) throw new kafka.ProtocolError(fetched.code);
  return fetched;
});

export const findCoordinator = request(async ({ send }, groupId: string) => {
  const { coordinators } = await send(kafka.findCoordinatorV4, kafka.FindCoordinatorKeyTypes.GROUP, [groupId]);
  return only(coordinators).nodeId;
});

/** A version of two bytes comes first, and nothing in it is compact or tagged. */
function readAssignment(reader: Reader): Map<string, number[]> {
  if (reader.remaining === 0) return new Map();
  const partitions = () => reader.readArray(() => reader.readInt32(), false, false);
  return reader.skip(2).readMap(() => [reader.readString(false), partitions()], false, false);
}

export const describeGroup = request(async ({ send }, groupId: string) => {
  const group = only((await send(kafka.describeGroupsV5, [groupId], false)).groups);
  const members = group.members.map(({ memberId, clientId, memberAssignment }) => {
    return { memberId, clientId, owned: readAssignment(kafka.Reader.from(memberAssignment)) };
  });
  return { state: group.groupState, members };
});

/** Removes a member, as the end of its session would. */
export const leaveGroup = request(async ({ send }, groupId: string, memberId: string) => {
  await send(kafka.leaveGroupV5, groupId, [{ memberId }]);
});

/** Undefined if the group has committed none. */
export const committedOffset = request(async ({ send }, groupId: string, { topic, partition }: PartitionId) => {
  const topics = [{ name: topic, partitionIndexes: [partition] }];
  const { groups } = await send(kafka.offsetFetchV8, [{ groupId, memberEpoch: NO_EPOCH, topics }], false);
  const committed = Number(only(only(only(groups).topics).partitions).committedOffset);
  return committed < 0 ? undefined : committed;
});

/** From outside the group, which must be empty. */
export const commitOffset = request(async ({ send }, groupId: string, id: PartitionId, next: number) => {
  const partitions = [{ partitionIndex: id.partition, committedOffset: BigInt(next), committedLeaderEpoch: NO_EPOCH }];
  await send(kafka.offsetCommitV8, groupId, NO_EPOCH, "", null, [{ name: id.topic, partitions }]);
});

/** The same in version 4, the last in which a commit says how long it is kept. The library has only later ones. */
export const commitOffsetFor = request(
  async ({ send }, groupId: string, { topic, partition }: PartitionId, next: number, keptMs: number) => {
    const [KEY, VERSION, ONE] = [kafka.offsetCommitV8.api.key, 4, 1];
    const write = () =>
      kafka.Writer.create()
        .appendString(groupId, false)
        .appendInt32(NO_EPOCH)
        .appendString("", false)
        .appendInt64(BigInt(keptMs))
        .appendInt32(ONE)
        .appendString(topic, false)
        .appendInt32(ONE)
        .appendInt32(partition)
        .appendInt64(BigInt(next))
        .appendString("", false);
    // With one partition, its error code ends the answer.
    const readCode = (_id: number, _key: number, _version: number, answer: Reader) =>
      answer.skip(answer.remaining - 2).readInt16();
    const code = await send({ api: kafka.createAPI<[], number>(KEY, VERSION, write, readCode, false, false) });
    if (code !== 0) throw new kafka.ProtocolError(code);
  },
);

/** The broker will never accept this request, so there is no point in asking again. */
export class InvalidRequest extends Error {}

const INVALID_TOPIC = ["INVALID_TOPIC_EXCEPTION", "INVALID_PARTITIONS", "INVALID_REPLICATION_FACTOR", "INVALID_CONFIG"];

/** `replicas` is a number, or the brokers that hold every partition, with the leader first. */
export const createTopic = request(
  async ({ send }, name: string, partitions: number, replicas: number | number[], config: Properties) => {
    const configs = Object.entries(config).map(([name, value]) => ({ name, value }));
    const placed = Array.isArray(replicas)
      ? {
          numPartitions: -1,
          replicationFactor: -1,
          assignments: Array.from({ length: partitions }, (_, partitionIndex) => ({
            partitionIndex,
            brokerIds: replicas,
          })),
        }
      : { numPartitions: partitions, replicationFactor: replicas, assignments: [] };
    const topic = { name, ...placed, configs };
    await send(kafka.createTopicsV7, [topic], CHANGE_TIMEOUT_MS, false).catch((error: unknown) => {
      if (!(error instanceof kafka.ResponseError && INVALID_TOPIC.some((id) => error.findBy("apiId", id)))) throw error;
      throw new InvalidRequest(`Kafka refused the topic: ${reasonOf(error)}`);
    });
  },
);

export const deleteTopic = request(async ({ send }, name: string) => {
  await send(kafka.deleteTopicsV6, [{ name }], CHANGE_TIMEOUT_MS);
});

export const createPartitions = request(async ({ send }, name: string, count: number) => {
  await send(kafka.createPartitionsV3, [{ name, count }], CHANGE_TIMEOUT_MS, false);
});

/** The replicas that one partition is to have, its preferred leader first. */
export type Placement = Pick<PartitionState, "partition" | "replicas">;

export const reassignPartitions = request(async ({ send }, name: string, placements: Placement[]) => {
  const partitions = placements.map(({ partition, replicas }) => ({ partitionIndex: partition, replicas }));
  await send(kafka.alterPartitionReassignmentsV0, CHANGE_TIMEOUT_MS, true, [{ name, partitions }]);
});

/** Version 0 of ElectLeaders, which the library lacks. The metadata shows its outcome, so the answer isn't read. */
export const electPreferredLeaders = request(async ({ send }, name: string, partitions: number[]) => {
  const [KEY, VERSION, ONE] = [43, 0, 1];
  const write = () =>
    kafka.Writer.create()
      .appendInt32(ONE)
      .appendString(name, false)
      .appendArray(partitions, (writer, partition) => void writer.appendInt32(partition), false, false)
      .appendInt32(CHANGE_TIMEOUT_MS);
  await send({ api: kafka.createAPI<[], boolean>(KEY, VERSION, write, () => true, false, false) });
});

export const features = request(({ send }): Promise<Features> => send(featureLevels, "probe", "1"));

export const raiseFeature = request(async ({ send }, feature: string, maxVersionLevel: number) => {
  const UPGRADE = 1;
  await send(kafka.updateFeaturesV1, CHANGE_TIMEOUT_MS, [{ feature, maxVersionLevel, upgradeType: UPGRADE }], false);
});

/** Every setting in force, defaults included. One that is unset or secret is listed without a value. */
const configOf = request(async ({ send }, resourceType: ConfigResourceTypeValue, resourceName: string) => {
  const { results } = await send(kafka.describeConfigsV4, [{ resourceType, resourceName }], false, false);
  return Object.fromEntries(only(results).configs.map(({ name, value }) => [name, value ?? undefined]));
});

export const topicConfig = (name: string) => configOf(TOPIC_RESOURCE, name);

/** Only that broker answers it. */
export const brokerConfig = (id: number) => configOf(BROKER_RESOURCE, String(id));

/** Leaves the topic's other settings as they are. */
export const setTopicConfig = request(async ({ send }, resourceName: string, config: Properties) => {
  const configOperation = kafka.IncrementalAlterConfigOperationTypes.SET;
  const configs = Object.entries(config).map(([name, value]) => ({ name, value, configOperation }));
  await send(kafka.incrementalAlterConfigsV1, [{ resourceType: TOPIC_RESOURCE, resourceName, configs }], false);
});

/** The id of the controller that leads the metadata quorum. A broker passes the question on to it. */
export const activeController = request(async ({ send }) => {
  const log = { topicName: "__cluster_metadata", partitions: [{ partitionIndex: 0 }] };
  return only(only((await send(kafka.describeQuorumV2, [log])).topics).partitions).leaderId;
});

/** With ZooKeeper, the id of the broker that is the controller. With KRaft the answer is any broker's. */
export const controllerBroker = request(async ({ send }) => (await send(kafka.metadataV12, [])).controllerId);
