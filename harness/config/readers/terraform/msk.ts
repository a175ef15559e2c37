import { hasHole } from "../../../settings/holes.js";
import {
  DEFAULT_SOURCE,
  defaultsOf,
  layout,
  type Part,
  type Unread,
  type WrittenSetting,
} from "../../../settings/model.js";
import { readProperties } from "../../formats/properties.js";
import { asText, holesOf } from "../../formats/terraform-functions.js";
import { inScope } from "../kafka-properties.js";
import {
  anyOf,
  GIVE_PLAN,
  giveFor,
  knownText,
  namedBy,
  settingFrom,
  textOf,
  unreadAttributes,
  type Body,
  type Resource,
} from "./resource.js";

/** A topic's copies follow from the broker's default. */
const SERVERS = ["broker", "topic"] as const;

const CLUSTER = {
  read: anyOf("number_of_broker_nodes kafka_version broker_node_group_info configuration_info storage_mode"),
  harmless: anyOf(`id arn region tags(_all)? cluster_(name|uuid) current_version customer_action_status rebalancing
    bootstrap_brokers.* zookeeper_connect_string.* client_authentication encryption_info enhanced_monitoring
    logging_info open_monitoring`),
};
const NODE_GROUP = {
  read: anyOf("instance_type client_subnets"),
  harmless: anyOf("az_distribution security_groups connectivity_info storage_info ebs_volume_size"),
};
const CONFIGURATION_INFO = { read: anyOf("arn revision"), harmless: anyOf("") };
const CONFIGURATION = {
  read: anyOf("server_properties"),
  harmless: anyOf("id arn region name description kafka_versions latest_revision"),
};

/** Read-only on Express brokers. */
const EXPRESS: Record<string, string> = {
  "default.replication.factor": "3",
  "min.insync.replicas": "2",
  "transaction.state.log.min.isr": "2",
  "unclean.leader.election.enable": "false",
};

const EXPRESS_NOTE = "AWS manages the storage of Express brokers. The test cluster's brokers have a disk each.";

const MOST_BROKERS = 1000;

type Written = Required<Pick<Part, "entries" | "unread">>;

const nothingBut = (key: string, source: string, reason: string): Written => ({
  entries: [],
  unread: [{ key, source, reason, scopes: SERVERS }],
});

/** Some follow from the number of zones, of which the number of brokers is a multiple. */
function standardDefaults(cluster: Body, group: Body | undefined): WrittenSetting[] {
  const nodes = textOf(cluster, "number_of_broker_nodes");
  const subnets = group?.field("client_subnets")?.value;
  const possible = [2, 3].filter((zones) => Number(nodes) % zones === 0);
  const zones = Array.isArray(subnets) ? subnets.length : possible.length === 1 ? possible[0] : undefined;
  const mode = textOf(cluster, "storage_mode") ?? "LOCAL";
  const type = textOf(group, "instance_type") ?? "";
  // A plan leaves the mode to AWS where it isn't written.
  const isOpen = (cluster.names.includes("storage_mode") && hasHole(mode)) || (mode !== "TIERED" && hasHole(type));
  const unsettled = zones ? undefined : "MSK's default depends on the number of zones, which the files don't give";
  const byZones = defaultsOf("MSK", "broker", {
    "default.replication.factor": zones ?? holesOf(subnets ?? null),
    "min.insync.replicas": zones ? (zones === 2 ? 1 : 2) : holesOf(subnets ?? null),
  });
  const internal = defaultsOf("MSK", "broker", { "offsets.topic.replication.factor": "" });
  return [
    ...defaultsOf("MSK", "broker", {
      "unclean.leader.election.enable": isOpen ? holesOf(mode, type) : String(mode !== "TIERED"),
    }),
    ...byZones.map((entry) => ({ ...entry, unsettled })),
    ...(nodes === "2"
      ? internal.map((entry) => ({ ...entry, unsettled: "MSK doesn't document its value for two brokers" }))
      : []),
  ];
}

/** Each subnet is in a zone of its own, and MSK deals the brokers out evenly and gives each its zone as its rack. */
function zonesOfSubnets(cluster: Body, group: Body | undefined): WrittenSetting[] {
  const subnets = group?.field("client_subnets");
  const zones = Array.isArray(subnets?.value) ? subnets.value.length : 0;
  const nodes = Number(textOf(cluster, "number_of_broker_nodes"));
  const aware = layout("rack-aware", true, DEFAULT_SOURCE, "set by MSK");
  if (!subnets || !(nodes % zones === 0 && nodes > 0 && nodes <= MOST_BROKERS)) return [aware];
  const names = Array.from({ length: nodes }, (_, at) => `subnet-${(at % zones) + 1}`);
  return [layout("zones", names.join(), subnets.source, "one for each of client_subnets"), aware];
}

function propertiesOf(configuration: Resource): Written {
  const key = `${configuration.address}.server_properties`;
  const text = configuration.field("server_properties")?.embedded();
  const pairs = text ? readProperties(text) : [];
  const computed = pairs
    .filter((pair) => hasHole(pair.key))
    .map((pair): Unread => ({
      key,
      source: pair.source,
      reason: `it is computed; ${giveFor(pair.key)}`,
      scopes: SERVERS,
    }));
  return {
    entries: inScope(
      "broker",
      pairs.filter((pair) => !hasHole(pair.key)),
    ),
    unread: [...computed, ...unreadAttributes(configuration, configuration, CONFIGURATION, SERVERS)],
  };
}

/** Terraform holds only the properties of the latest revision. */
function usesLatestRevision(info: Body, configuration: Resource): boolean {
  const revision = info.field("revision");
  if (!revision || revision.comesFrom(configuration, "latest_revision")) return true;
  const isAboutToBeCreated = hasHole(textOf(configuration, "arn") ?? "");
  return asText(revision.value) === (isAboutToBeCreated ? "1" : knownText(configuration, "latest_revision"));
}

function configurationOf(cluster: Resource, configurations: readonly Resource[]): Written {
  const key = `${cluster.address}.configuration_info`;
  const blocks = cluster.blocks("configuration_info");
  if (!blocks) return nothingBut(key, cluster.source, `it is computed; ${GIVE_PLAN}`);
  const [info] = blocks;
  // The state has a block with no ARN where MSK's default configuration is used.
  if (!info?.field("arn")) return { entries: [], unread: [] };
  const configuration = namedBy(info.field("arn"), configurations, "arn");
  if (!configuration) {
    const reason = "it names no one aws_msk_configuration of these files; give that too, or the cluster with --from";
    return nothingBut(key, info.source, reason);
  }
  if (!usesLatestRevision(info, configuration)) {
    const reason =
      "its revision may not be the one in these files; use the configuration's latest_revision, or give the cluster with --from";
    return nothingBut(key, info.source, reason);
  }
  const { entries, unread } = propertiesOf(configuration);
  return { entries, unread: [...unread, ...unreadAttributes(cluster, info, CONFIGURATION_INFO, SERVERS)] };
}

const againstExpress = (entries: readonly WrittenSetting[]): Unread[] =>
  entries
    .filter(({ key, value }) => Object.hasOwn(EXPRESS, key) && EXPRESS[key] !== value.trim())
    .map(({ key, source }) => ({ key, source, keys: [key], reason: "it is read-only on Express brokers; remove it" }));

const NO_AUTO_CREATION = defaultsOf("MSK", "broker", { "auto.create.topics.enable": "false" });

function clusterPart(cluster: Resource, configurations: readonly Resource[]): Part {
  const groups = cluster.blocks("broker_node_group_info");
  const group = groups?.[0];
  const isExpress = textOf(group, "instance_type")?.startsWith("express.") ?? false;
  const version = knownText(cluster, "kafka_version");
  const written = configurationOf(cluster, configurations);
  const computed = nothingBut(
    `${cluster.address}.broker_node_group_info`,
    cluster.source,
    `it is computed; ${GIVE_PLAN}`,
  );
  return {
    broker: "kafka",
    version,
    usesZooKeeper: version !== undefined && /^[123]\./.test(version) && !version.endsWith("kraft"),
    entries: [
      ...NO_AUTO_CREATION,
      ...(isExpress ? defaultsOf("MSK Express", "broker", EXPRESS) : standardDefaults(cluster, group)),
      ...written.entries,
      ...settingFrom(cluster.field("number_of_broker_nodes"), "layout", "nodes"),
      ...zonesOfSubnets(cluster, group),
      layout("separate-controllers", true, DEFAULT_SOURCE, "MSK runs them"),
      layout("controllers", 3, DEFAULT_SOURCE, "MSK runs them"),
    ],
    unread: [
      ...written.unread,
      ...(groups ? [] : computed.unread),
      ...(isExpress ? againstExpress(written.entries) : []),
      ...unreadAttributes(cluster, cluster, CLUSTER, SERVERS),
      ...(group ? unreadAttributes(cluster, group, NODE_GROUP, SERVERS) : []),
    ],
    notes: isExpress ? [EXPRESS_NOTE] : [],
  };
}

/** A part for each cluster. Where there is none, each configuration stands for a cluster of unknown size. */
export function mskParts(resources: readonly Resource[]): Map<Resource, Part> {
  const configurations = resources.filter(({ type }) => type === "aws_msk_configuration");
  const clusters = resources.filter(({ type }) => type === "aws_msk_cluster");
  if (clusters.length > 0) return new Map(clusters.map((cluster) => [cluster, clusterPart(cluster, configurations)]));
  return new Map(
    configurations.map((configuration) => {
      const { entries, unread } = propertiesOf(configuration);
      const defaults = [...NO_AUTO_CREATION, ...standardDefaults(configuration, undefined)];
      return [configuration, { broker: "kafka", entries: [...defaults, ...entries], unread }];
    }),
  );
}
