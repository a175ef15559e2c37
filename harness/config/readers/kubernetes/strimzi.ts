import { controllerPlacement } from "../../../brokers/kafka/zones.js";
import { layout, type Part, type Unread, type WrittenSetting } from "../../../settings/model.js";
import { groupBy } from "../../../support/lists.js";
import type { Tree } from "../../formats/yaml.js";
import { inDoubt } from "../containers/accounting.js";
import { inScope } from "../kafka-properties.js";
import { SERVER_SCOPES } from "../known-fields.js";
import { entryFor, ephemeralMetadata, pairFor, pairsOf, sum } from "../tree-settings.js";
import { distinctName, mayShareNamespace, type Manifest } from "./resource.js";
import { STRIMZI_KINDS, unreadOfStrimzi } from "./strimzi-fields.js";

export const isStrimzi = ({ group, kind }: Manifest): boolean =>
  group === "kafka.strimzi.io" && STRIMZI_KINDS.has(kind);

const labelOf = ({ tree }: Manifest): string | undefined => tree.get("metadata", "labels", "strimzi.io/cluster")?.text;

const ephemeralIn = (spec: Tree | undefined): Tree[] =>
  [spec?.get("storage"), ...(spec?.get("storage", "volumes")?.items ?? [])].flatMap((volume) =>
    volume?.get("type")?.text === "ephemeral" ? [volume] : [],
  );

const volatile = (spec: Tree | undefined): WrittenSetting[] =>
  ephemeralIn(spec).map(({ source }) => layout("persistent", false, source));

const volatileMetadata = (spec: Tree | undefined): WrittenSetting[] =>
  ephemeralIn(spec).map(({ source }) => ephemeralMetadata(source));

function poolLayout(pools: readonly Manifest[]): WrittenSetting[] {
  const specs = pools
    .flatMap(({ tree }) => tree.get("spec") ?? [])
    .filter((spec) => spec.get("replicas")?.text !== "0");
  const withRole = (role: string) => specs.filter((spec) => spec.get("roles")?.items.some(({ text }) => text === role));
  const total = (key: string, members: readonly Tree[]): WrittenSetting[] => {
    const counts = members.flatMap((spec) => entryFor("layout", key, spec.get("replicas") ?? spec));
    return counts.length > 0 ? [sum(key, counts)] : [];
  };
  const [brokers, controllers] = [withRole("broker"), withRole("controller")];
  return [
    ...total("nodes", brokers),
    ...total("controllers", controllers),
    ...controllers
      .slice(0, 1)
      .map((spec) => controllerPlacement(brokers, controllers, (spec.get("roles") ?? spec).source)),
    ...controllers.flatMap(volatileMetadata),
    ...brokers.flatMap(volatile),
  ];
}

const zooKeeperLayout = (zooKeeper: Tree): WrittenSetting[] => [
  ...entryFor("layout", "controllers", zooKeeper.get("replicas")),
  layout("separate-controllers", true, zooKeeper.source),
  ...volatileMetadata(zooKeeper),
];

/** Each broker's rack is this label of its machine. The files don't say which machines there are. */
const rackLayout = (label: Tree | undefined): WrittenSetting[] =>
  label
    ? [layout("rack-aware", label.text?.endsWith("kubernetes.io/zone") ?? false, label.source, "from rack.topologyKey")]
    : [];

function clusterPart(cluster: Manifest, name: string, pools: readonly Manifest[]): Part {
  const { tree } = cluster;
  const [kafka, zooKeeper] = [tree.get("spec", "kafka"), tree.get("spec", "zookeeper")];
  const isOn = (feature: string) => tree.get("metadata", "annotations", `strimzi.io/${feature}`)?.text === "enabled";
  const replicas = isOn("node-pools") ? undefined : kafka?.get("replicas");
  const usesZooKeeper = zooKeeper !== undefined && !isOn("kraft");
  const reason = "the operator's version decides whether it or the node pools count; remove the one that doesn't";
  const twice: Unread[] =
    replicas && pools.length > 0
      ? [{ key: "spec.kafka.replicas", source: replicas.source, reason, keys: ["nodes"] }]
      : [];
  return {
    broker: "kafka",
    name,
    aliases: [cluster.name, ...(cluster.namespace ? [cluster.namespace] : [])],
    version: kafka?.get("version")?.text,
    usesZooKeeper,
    entries: [
      ...inScope("broker", pairsOf(kafka?.get("config"))),
      ...entryFor("layout", "nodes", replicas),
      ...(usesZooKeeper ? zooKeeperLayout(zooKeeper) : []),
      ...(isOn("node-pools") ? [] : volatile(kafka)),
      ...poolLayout(pools),
      ...rackLayout(kafka?.get("rack", "topologyKey")),
    ],
    unread: [...[cluster, ...pools].flatMap(unreadOfStrimzi), ...twice],
  };
}

const nameOf = ({ tree, name }: Manifest): string => tree.get("spec", "topicName")?.text ?? name;

const topicParts = (topics: readonly Manifest[], belongsTo: string | undefined): Part[] =>
  groupBy(topics, nameOf).flatMap((same) => same.map((topic) => topicPart(topic, belongsTo, same.length > 1)));

/** Only a topic operator applies a KafkaTopic. The files can't show that one is deployed apart, but `--accept` can say so. */
function withoutOperator({ tree }: Manifest, belongsTo: string): Part[] {
  const operators = tree.get("spec", "entityOperator");
  if (operators?.get("topicOperator")) return [];
  const reason = "without one the KafkaTopics are not applied; add it, unless one is deployed apart";
  const untested = inDoubt([{ key: "topicOperator", source: (operators ?? tree).source, reason }]);
  return [{ broker: "kafka", belongsTo, entries: [], untested }];
}

function topicPart(topic: Manifest, belongsTo: string | undefined, isContested: boolean): Part {
  const spec = topic.tree.get("spec");
  // The topic operator joins a list.
  const config = (spec?.get("config")?.fields ?? [])
    .filter(([, value]) => value.get())
    .map(([key, value]) =>
      value.items.length > 0
        ? { key, value: value.items.map(({ text }) => text).join(), source: value.source }
        : pairFor(key, value),
    );
  const reason = "another KafkaTopic manages the same topic; give one of them";
  return {
    broker: "kafka",
    belongsTo,
    variant: nameOf(topic),
    entries: [
      ...entryFor("topic", "replication.factor", spec?.get("replicas")),
      ...entryFor("topic", "partitions", spec?.get("partitions")),
      ...inScope("topic", config),
    ],
    unread: [
      ...unreadOfStrimzi(topic),
      ...(isContested ? [{ key: "KafkaTopic", source: topic.tree.source, reason, scopes: ["topic" as const] }] : []),
    ],
  };
}

/** The clusters that a pool or a topic is for. A topic operator may watch another namespace than its cluster's. */
function ownersOf(member: Manifest, clusters: readonly Manifest[]): Manifest[] {
  const named = clusters.filter(({ name }) => (labelOf(member) ?? name) === name);
  const near = named.filter((cluster) => mayShareNamespace(cluster, member));
  return near.length > 0 || member.kind !== "KafkaTopic" ? near : named;
}

/** Pools and topics whose Kafka resource is not in the files. Beside other clusters they must not be added to those. */
function strayParts(members: readonly Manifest[], isAlone: boolean): Part[] {
  const [first] = members;
  if (!first) return [];
  const pools = members.filter(({ kind }) => kind === "KafkaNodePool");
  const topics = members.filter(({ kind }) => kind === "KafkaTopic");
  const name = isAlone ? labelOf(first) : `${labelOf(first) ?? "kafka"}.${first.namespace ?? "default"}`;
  const own = { broker: "kafka", entries: poolLayout(pools), unread: pools.flatMap(unreadOfStrimzi) };
  const reason = "the Kafka resource that it names is not in these files; give that too";
  const missing = { key: "strimzi.io/cluster", source: first.tree.source, reason, scopes: SERVER_SCOPES };
  return [isAlone ? { ...own, belongsTo: name } : { ...own, name, unread: [missing] }, ...topicParts(topics, name)];
}

export function strimziParts(resources: readonly Manifest[]): Part[] {
  const clusters = resources.filter(({ kind }) => kind === "Kafka");
  const members = resources.filter(({ kind }) => kind !== "Kafka");
  const strays = groupBy(
    members.filter((member) => ownersOf(member, clusters).length === 0),
    (member) => `${labelOf(member) ?? ""} ${member.namespace ?? ""}`,
  );
  return [
    ...clusters.flatMap((cluster) => {
      const name = distinctName(cluster, clusters);
      const own = members.filter((member) => ownersOf(member, clusters).includes(cluster));
      const topics = own.filter(({ kind }) => kind === "KafkaTopic");
      const pools = own.filter(({ kind }) => kind === "KafkaNodePool");
      return [
        clusterPart(cluster, name, pools),
        ...topicParts(topics, name),
        ...(topics.length > 0 ? withoutOperator(cluster, name) : []),
      ];
    }),
    ...strays.flatMap((group) => strayParts(group, clusters.length === 0 && strays.length === 1)),
  ];
}
