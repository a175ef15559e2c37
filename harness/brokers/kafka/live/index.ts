import { layout, type Part } from "../../../settings/model.js";
import { racksInWords, reported } from "../../../settings/reported.js";
import { UsageError } from "../../../support/errors.js";
import { addressOf, NoAnswer, orNoAnswer, unreadable, type Access, type LiveReader } from "../../live.js";
import { quorumPart } from "./controllers.js";
import { securityOf, type Security } from "./credentials.js";
import { brokerEntries, INTERNAL_TOPICS } from "./described.js";
import { BrokerLine, type Overview } from "./questions.js";
import { zonesPart } from "./racks.js";
import { releasePart } from "./release.js";
import { topicParts } from "./topics.js";

const DEFAULT_PORT = 9092;
const ADVICE = "If it needs TLS or a login, give its client.properties with --from-config";

async function askCluster(access: Access, security: Security) {
  using line = await BrokerLine.open(addressOf(access.url, DEFAULT_PORT), security);
  const overview = await line.overview();
  if (overview.clusterId.startsWith("redpanda")) {
    throw new UsageError(
      `${access.url.href} is Redpanda, which replicates in its own way. Only Kafka itself is tested`,
    );
  }
  const names = new Set([...overview.topics.map(({ name }) => name), ...INTERNAL_TOPICS.keys()]);
  return { ...overview, settings: await line.topicSettings([...names]), voters: await orNoAnswer(line.voters()) };
}

async function askBroker(broker: Overview["brokers"][number], security: Security) {
  using line = await BrokerLine.open(broker, security);
  return {
    features: await line.features(),
    settings: await orNoAnswer(line.brokerSettings(broker.id)),
    stored: await orNoAnswer(line.storedTopics()),
    moving: await orNoAnswer(line.moving()),
  };
}

/** No file can stand in for it, since a broker's dynamic settings outrank its file. */
const unreadBroker = (id: number, reason: string): Part =>
  reported("kafka", { unread: [{ key: "settings", source: `broker ${id}`, reason, scopes: ["broker"] }] });

async function read(access: Access): Promise<Part[]> {
  const [source, security] = [access.url.href, securityOf(access)];
  const { brokers, topics, settings, voters } = await askCluster(access, security).catch(unreadable(access, ADVICE));
  // A broker that is down is not listed, but its partitions still name it.
  const ids = [...new Set([...brokers.map(({ id }) => id), ...topics.flatMap(({ replicas }) => replicas.flat())])];
  const answers = await Promise.all(
    ids
      .sort((one, other) => one - other)
      .map(async (id) => {
        const broker = brokers.find((each) => each.id === id);
        return { id, answer: broker ? await orNoAnswer(askBroker(broker, security)) : new NoAnswer("it is down") };
      }),
  );
  const ofBrokers = answers.map(({ id, answer }) => {
    if (answer instanceof NoAnswer) return unreadBroker(id, `${answer.message}; try again when it can be reached`);
    return answer.settings instanceof NoAnswer
      ? unreadBroker(id, `${answer.settings.message}; give the user DescribeConfigs on the cluster`)
      : reported("kafka", { node: String(id), entries: brokerEntries(answer.settings) });
  });
  const answered = answers.flatMap(({ answer }) => (answer instanceof NoAnswer ? [] : [answer]));
  const [ofFirst = []] = answered.flatMap((own) => (own.settings instanceof NoAnswer ? [] : [own.settings]));
  const racks = racksInWords(brokers.map(({ id, rack }) => ({ name: `broker ${id}`, rack })));
  const silence = ofBrokers.flatMap(({ unread }) => unread ?? []).map((own) => `at ${own.source} ${own.reason}`)[0];
  const features = answered.map((own) => own.features);
  const moving = answered.map((own) => own.moving).find((own) => own instanceof Map);
  return [
    reported("kafka", { unlisted: { scope: "broker", source, reason: silence ?? "no broker told it" }, notes: racks }),
    reported("kafka", { entries: [layout("nodes", ids.length, source)] }),
    zonesPart(
      ids.map((id) => ({ id, rack: brokers.find((each) => each.id === id)?.rack })),
      topics,
      source,
    ),
    releasePart(features, source),
    ...ofBrokers,
    quorumPart(ofFirst, voters, ids, source),
    ...topicParts({ listed: topics, settings, stored: answered.map(({ stored }) => stored), moving }, ofFirst, source),
  ];
}

export const liveKafka: LiveReader = { schemes: ["kafka", "kafka+ssl"], takesClientFile: true, read };
