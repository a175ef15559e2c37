import { isIP } from "node:net";
import * as kafka from "@platformatic/kafka";
import type { API } from "@platformatic/kafka";
import { chunks } from "../../../support/lists.js";
import { ANSWER_DEADLINE_MS, connectionFailure, NoAnswer, type Address } from "../../live.js";
import { featureLevels, type Features } from "../features.js";
import type { Security } from "./credentials.js";
import { copiesWhileMoving, type Described } from "./described.js";

export interface Overview {
  clusterId: string;
  brokers: (Address & { id: number; rack: string | null })[];
  /** Only those that the user may describe, each with the replicas of its partitions. */
  topics: { name: string; replicas: number[][] }[];
}

const { TOPIC, BROKER } = kafka.ConfigResourceTypes;
const { TOPIC_CONFIG, DYNAMIC_BROKER_CONFIG, DYNAMIC_DEFAULT_BROKER_CONFIG, DEFAULT_CONFIG } = kafka.ConfigSources;
const DYNAMIC: number[] = [TOPIC_CONFIG, DYNAMIC_BROKER_CONFIG, DYNAMIC_DEFAULT_BROKER_CONFIG];
const TOPICS_A_REQUEST = 200;

const refusal = (code: number): NoAnswer => new NoAnswer(`it answered ${kafka.protocolErrorsCodesById[code] ?? code}`);

/** Every request that is ever sent to a user's broker. None names a topic in a way that could create it. */
export class BrokerLine {
  private constructor(private readonly connection: kafka.Connection) {}

  static async open({ host, port }: Address, { tls, sasl }: Security): Promise<BrokerLine> {
    const deadlines = { connectTimeout: ANSWER_DEADLINE_MS, requestTimeout: ANSWER_DEADLINE_MS };
    const tlsServerName = tls !== undefined && isIP(host) === 0;
    const connection = new kafka.Connection("brokerproof", { ...deadlines, tls, tlsServerName, sasl });
    connection.on("error", () => undefined);
    try {
      await connection.connect(host, port);
      return new BrokerLine(connection);
    } catch (error) {
      connection.socket.destroy();
      const isLogin = (error as Error).cause instanceof kafka.AuthenticationError;
      throw isLogin ? new NoAnswer(`it refused the login with ${sasl?.mechanism ?? ""}`) : connectionFailure(error);
    }
  }

  [Symbol.dispose](): void {
    void this.connection.close();
    this.connection.socket.destroy();
  }

  features(): Promise<Features> {
    return this.send(featureLevels, "brokerproof", "1");
  }

  async overview(): Promise<Overview> {
    const { clusterId, brokers, topics } = await this.send(kafka.metadataV9, null, false, false);
    return {
      clusterId: clusterId ?? "",
      brokers: brokers.map(({ nodeId, host, port, rack }) => ({ id: nodeId, host, port, rack: rack ?? null })),
      topics: topics.map(({ name, partitions }) => ({
        name: name ?? "",
        replicas: partitions.map(({ replicaNodes }) => replicaNodes),
      })),
    };
  }

  /** Only that broker answers it. */
  async brokerSettings(id: number): Promise<Described[]> {
    const [answer] = await this.settings(BROKER, [String(id)], "broker");
    if (!answer || answer.settings instanceof NoAnswer) throw refusal(answer?.errorCode ?? -1);
    return answer.settings;
  }

  /** A topic that doesn't exist is left out. */
  async topicSettings(names: readonly string[]): Promise<Map<string, Described[] | NoAnswer>> {
    const answers = [];
    for (const some of chunks(names, TOPICS_A_REQUEST)) answers.push(...(await this.settings(TOPIC, some, "topic")));
    const existing = answers.filter(
      ({ errorCode }) => errorCode !== kafka.protocolErrors.UNKNOWN_TOPIC_OR_PARTITION?.code,
    );
    return new Map(existing.map(({ name, settings }) => [name, settings]));
  }

  /** The topics on this broker's disks, whatever their own ACLs say. */
  async storedTopics(): Promise<string[]> {
    const { results } = await this.send(kafka.describeLogDirsV2, null as never);
    // In this version a refusal is an answer with no folder.
    if (results.length === 0) throw new NoAnswer("it answered CLUSTER_AUTHORIZATION_FAILED");
    const failed = results.find(({ errorCode }) => errorCode !== 0);
    if (failed) throw refusal(failed.errorCode);
    return results.flatMap(({ topics }) => topics.map(({ name }) => name));
  }

  /** By topic, the copies of each partition that is being reassigned. With ZooKeeper only the controller answers. */
  async moving(): Promise<Map<string, number[]>> {
    const { errorCode, topics } = await this.send(
      kafka.listPartitionReassignmentsV0,
      ANSWER_DEADLINE_MS,
      null as never,
    );
    if (errorCode !== 0) throw refusal(errorCode);
    return new Map(
      topics.map(({ name, partitions }) => [
        name,
        partitions.map((own) => copiesWhileMoving(own.replicas, own.addingReplicas, own.removingReplicas)),
      ]),
    );
  }

  /** The ids of the controllers. A broker before 3.9 closes the connection, so this is asked last. */
  async voters(): Promise<number[]> {
    const log = { topicName: "__cluster_metadata", partitions: [{ partitionIndex: 0 }] };
    const { errorCode, topics } = await this.send(kafka.describeQuorumV2, [log]);
    const partition = topics[0]?.partitions[0];
    if (partition?.errorCode !== 0) throw refusal(partition?.errorCode ?? errorCode);
    return partition.currentVoters.map(({ replicaId }) => replicaId);
  }

  private async settings(resourceType: typeof TOPIC | typeof BROKER, names: readonly string[], noun: string) {
    const resources = names.map((resourceName) => ({ resourceType, resourceName }));
    const { results } = await this.send(kafka.describeConfigsV4, resources, false, false);
    return results.map(({ errorCode, resourceName: name, configs }) => {
      const settings = configs.flatMap(({ name: key, value, configSource }): Described[] => {
        const isSet = resourceType === TOPIC ? configSource === TOPIC_CONFIG : true;
        const origin = DYNAMIC.includes(configSource)
          ? "dynamic"
          : configSource === DEFAULT_CONFIG
            ? "default"
            : "static";
        return isSet && typeof value === "string" ? [{ key, value, origin, source: `${noun} ${name}` }] : [];
      });
      return { name, errorCode, settings: errorCode === 0 ? settings : refusal(errorCode) };
    });
  }

  /** An answer with an error code in it is still an answer, and the caller looks at the codes. */
  private send<Fields extends unknown[], Answer>({ api }: { api: API<Fields, Answer> }, ...fields: Fields) {
    return api.async(this.connection, ...fields).catch((error: unknown) => {
      if (error instanceof kafka.ResponseError) return error.response as Answer;
      throw connectionFailure(error);
    });
  }
}
