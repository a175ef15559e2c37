import { DECIDED_BY_CONTROLLER } from "../../../brokers/kafka/settings.js";
import {
  DEFAULT_SOURCE,
  defaultsOf,
  layout,
  type Part,
  type Unread,
  type WrittenSetting,
} from "../../../settings/model.js";
import { UsageError } from "../../../support/errors.js";
import { agree } from "../../agree.js";
import { behaviourOf, namesOf } from "../../catalog.js";
import { readProperties, type Pair } from "../../formats/properties.js";
import { readYaml, type Tree } from "../../formats/yaml.js";
import { inScope } from "../kafka-properties.js";
import { entryFor, ephemeralMetadata, pairsOf, sum } from "../tree-settings.js";
import { KAFKA_FIELDS } from "./bitnami-kafka-fields.js";
import { at, autoscaled, hasAny, isOff, podCount, RENDER, sharedClaim, tagOf, volatile, type Chart } from "./chart.js";

const ROLES = ["", "controller.", "broker."];

/** Chart 32, the first with Kafka 4, takes its config as YAML and under other names than the charts before it. */
type Generation = "32" | "before 32";

const isProperties = ({ text }: Tree): boolean => /^\s*[\w.-]+\s*=/m.test(text ?? "");

/** Helm renders YAML 1.1's booleans as true and false. */
function propertiesIn(tree: Tree): Pair[] {
  if (isProperties(tree)) return readProperties(tree.embedded);
  return (tree.text === undefined ? [tree] : readYaml(tree.embedded)).flatMap(pairsOf).map((pair) => ({
    ...pair,
    value: pair.value.replace(/^(yes|on)$/i, "true").replace(/^(no|off)$/i, "false"),
  }));
}

/** The values that make up a role's `server.properties`, in order, each with the only charts that read it. */
function layersOf(values: Tree, role: string): { path: string; tree: Tree; readBy?: Generation }[] {
  const both = (key: string) => [key, role + key];
  const whole = both("config").findLast((path) => at(values, path));
  const extras = whole ? [] : [...both("extraConfig"), ...both("extraConfigYaml")];
  return [...(whole ? [whole] : []), ...extras, ...both("overrideConfiguration"), ...both("secretConfig")].flatMap(
    (path) => {
      const tree = at(values, path);
      if (!tree) return [];
      if (path.endsWith("secretConfig")) return [{ path, tree }];
      return [{ path, tree, readBy: extras.includes(path) || isProperties(tree) ? "before 32" : "32" }];
    },
  );
}

function configOf(values: Tree, role: string): { entries: WrittenSetting[]; unread: Unread[] } {
  const major = Number(/^\d+(?=\.)/.exec(tagOf(values) ?? "")?.[0]);
  const [entries, unread]: [WrittenSetting[], Unread[]] = [[], []];
  for (const { path, tree, readBy } of layersOf(values, role)) {
    const written = inScope("broker", propertiesIn(tree));
    const isStale = readBy === "before 32" && major >= 4;
    const ignored = `chart 32, which has Kafka 4, reads only a map in config or overrideConfiguration`;
    entries.push(...(isStale ? written.map((entry) => ({ ...entry, ignored })) : written));
    const isInDoubt = readBy === "32" ? major < 4 : readBy === "before 32" && Number.isNaN(major);
    const keys = written.map(({ key }) => key).filter((key) => behaviourOf("kafka", "broker", key));
    const charts = readBy === "32" ? "from 32 on read it, and the image is older" : "before 32 read it";
    if (isInDoubt && keys.length > 0) {
      const instead = readBy === "32" ? RENDER : `set image.tag, or ${RENDER}`;
      unread.push({ key: path, source: tree.source, reason: `only charts ${charts}; ${instead}`, keys });
    }
  }
  return { entries, unread };
}

const unreadVariables = (values: Tree): Unread[] =>
  ROLES.flatMap((role) => at(values, `${role}extraEnvVars`)?.items ?? []).flatMap((variable) => {
    const name = variable.get("name")?.text ?? "";
    const key = name
      .replace(/^KAFKA_(CFG_)?/, "")
      .toLowerCase()
      .replaceAll("_", ".");
    if (!/^KAFKA_CFG_\w+$/.test(name) && !(name.startsWith("KAFKA_") && behaviourOf("kafka", "broker", key))) return [];
    const reason = "whether the image applies it depends on its version; move it into the chart's config";
    return [{ key: name, source: variable.source, reason, keys: [key] }];
  });

/** Helm prints a bare number of a million or more as 1e+06. Kafka refuses the topic then, and the job goes on. */
function topicConfigOf(config: Tree | undefined): Pair[] {
  const unsettled = "Helm writes this number with an exponent, so the topic is not created; put it in quotes";
  return (config ? propertiesIn(config) : []).map((pair) =>
    config?.get(pair.key)?.isPlain && /^\d{7,}$/.test(pair.value) ? { ...pair, unsettled } : pair,
  );
}

function topicsOf(values: Tree): Part[] {
  const topics = at(values, "provisioning.enabled")?.isTrue ? (at(values, "provisioning.topics")?.items ?? []) : [];
  return topics.map((topic) => ({
    broker: "kafka",
    belongsTo: "kafka",
    variant: topic.get("name")?.text ?? topic.source,
    entries: [
      ...defaultsOf("the chart's provisioning", "topic", { "replication.factor": 1, partitions: 1 }),
      ...entryFor(
        "topic",
        "replication.factor",
        at(topic, "replicationFactor") ?? at(values, "provisioning.replicationFactor"),
      ),
      ...entryFor("topic", "partitions", at(topic, "partitions") ?? at(values, "provisioning.numPartitions")),
      ...inScope("topic", topicConfigOf(at(topic, "config"))),
    ],
  }));
}

/** The ZooKeeper that charts before 32 can bring. The size of an external one is unknown. */
function zooKeeperLayout(values: Tree): WrittenSetting[] {
  const enabled = at(values, "zookeeper.enabled");
  if (!enabled?.isTrue) return [];
  const persistence = at(values, "zookeeper.persistence.enabled");
  return [
    podCount("controllers", at(values, "zookeeper.replicaCount"), 1),
    layout("separate-controllers", true, enabled.source),
    ...(isOff(persistence) ? [ephemeralMetadata(persistence.source)] : []),
  ];
}

function migration(values: Tree): Unread[] {
  const enabled = at(values, "zookeeper.enabled");
  const reason =
    "with controllers too it is a migration, which is not reproduced; give the values from before or after it";
  return enabled?.isTrue ? [{ key: "zookeeper.enabled", source: enabled.source, reason, scopes: ["layout"] }] : [];
}

function read(values: Tree): [Part, ...Part[]] {
  const old = values.get("defaultReplicationFactor") ?? values.get("replicaCount");
  if (old) throw new UsageError(`${old.source}: Bitnami's Kafka chart before version 24 is not read; ${RENDER}.`);
  const controllers = podCount("controllers", at(values, "controller.replicaCount"), 3);
  const brokers = podCount("nodes", at(values, "broker.replicaCount"), 0);
  const only = at(values, "controller.controllerOnly");
  const [hasControllers, isSeparate] = [controllers.value !== "0", only?.isTrue ?? false];
  const [ofController, ofBroker] = [configOf(values, "controller."), configOf(values, "broker.")];
  const roles = [
    ...(hasControllers && !isSeparate ? [ofController] : []),
    ...(brokers.value === "0" ? [] : [ofBroker]),
  ];
  const served = agree(
    "kafka",
    roles.map(({ entries }) => entries),
  );
  const decided = [served, ofController.entries].map((entries) =>
    entries.filter(({ key }) => DECIDED_BY_CONTROLLER.includes(key)),
  );
  const controllerDisk = hasControllers ? at(values, "controller.persistence.enabled") : undefined;
  const cluster: Part = {
    broker: "kafka",
    name: "kafka",
    version: tagOf(values),
    usesZooKeeper: !hasControllers,
    ofOtherNodes: hasControllers && isSeparate ? ofController.entries : [],
    entries: [
      ...served,
      ...(hasControllers && isSeparate ? agree("kafka", decided) : []),
      isSeparate ? brokers : sum("nodes", [controllers, brokers]),
      ...(hasControllers
        ? [controllers, layout("separate-controllers", isSeparate, only?.source ?? DEFAULT_SOURCE)]
        : zooKeeperLayout(values)),
      ...(isSeparate && isOff(controllerDisk) ? [ephemeralMetadata(controllerDisk.source)] : volatile(controllerDisk)),
      ...volatile(brokers.value === "0" ? undefined : at(values, "broker.persistence.enabled")),
    ],
    unread: [
      ...[...roles, ...(hasControllers ? [ofController] : [])].flatMap(({ unread }) => unread),
      ...unreadVariables(values),
      ...sharedClaim(values, "controller", controllers),
      ...sharedClaim(values, "broker", brokers),
      ...(hasControllers ? migration(values) : []),
      ...ROLES.flatMap((role) => autoscaled(values, `${role}autoscaling.hpa.enabled`)),
    ],
    notes: tagOf(values) ? [] : ["The values name no image tag. Chart 32, the last public one, runs Kafka 4.0.0."],
  };
  return [cluster, ...topicsOf(values)];
}

const setsKafkaKey = (values: Tree): boolean =>
  ROLES.flatMap((role) => layersOf(values, role)).some(({ tree }) =>
    [...tree.fields.map(([key]) => key), ...(tree.text?.match(/^[\w.]+(?=\s*[=:])/gm) ?? [])].some(
      (key) => key.includes(".") && namesOf("kafka", "broker").has(key),
    ),
  );

export const bitnamiKafka: Chart = {
  title: "Bitnami's Kafka chart",
  names: ["kafka"],
  isShownBy: (values) =>
    /bitnami\w*\/kafka$/.test(at(values, "image.repository")?.text ?? "") ||
    hasAny(
      values,
      `kraft kraftVersion controller.controllerOnly provisioning.topics listeners.client listeners.interbroker
       listeners.controller sasl.interbroker defaultReplicationFactor`,
    ) ||
    setsKafkaKey(values),
  hints: ["controller", "broker", "provisioning", "listeners", "extraConfig", "overrideConfiguration", "zookeeper"],
  fields: KAFKA_FIELDS,
  read,
};
