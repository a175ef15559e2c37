// What the matrix shows to be unsafe, `validate` must fail when it is given the same settings as a config.
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import pLimit from "p-limit";
import { startBrokerproof } from "../harness/cli/testing.js";
import { folderWith } from "../harness/config/testing.js";
import { capacityOfMachine, clustersAtOnce } from "../harness/runtime/capacity.js";
import { BROKEN_BY, PROMISES } from "../harness/settings/promises.js";
import { cases } from "./index.js";

/** Unsafe cases whose damage comes from something that no config holds. */
const BEYOND_A_CONFIG = {
  "the application sends again": /app-resend|producer-restart|pipeline-plain/,
  "the application numbers its events": /lower-sequence/,
  "a fault that validate doesn't inject": /disk-full|damaged-file|zone-loss|reassign|late-end/,
  "a defect of kafkajs, and validate sends with Kafka's Java producer": /concurrent-idempotent|after-rejection/,
  "the consumer, which verify tests":
    /worker-crash|progress|key-order|external-effect|snapshot-unpaired|below-log-start/,
  "a second region, for which there is no promise": /region-failover/,
  "the application trims the stream": /^redis\/retention\/(expired-unread|trimmed-pending)/,
  "an operator compacts the topic": /^pulsar\/retention\/(compacted-history|tombstone-missed)/,
};

/** What these stories set midway, or take for granted. */
const SET_BY_STORY = {
  "kafka/rolling-upgrade/no-volume": ["--set=default.replication.factor=1", "--set=persistent=false"],
  "kafka/retention/expired-unread": ["--set=topic.retention.ms=3600000"],
  "kafka/retention/size-limit": ["--set=topic.retention.bytes=200", "--traffic=1kB/s"],
  "kafka/retention/compacted-history": ["--set=topic.cleanup.policy=compact"],
  "kafka/retention/tombstone-missed": ["--set=topic.cleanup.policy=compact"],
  "pulsar/retention/expired-unread": ["--set=ttlDurationDefaultInSeconds=1"],
  "pulsar/retention/size-limit": [
    "--set=backlogQuotaDefaultLimitBytes=200",
    "--set=backlogQuotaDefaultRetentionPolicy=consumer_backlog_eviction",
    "--traffic=1kB/s",
  ],
};

const file = (settings, separator = "=") =>
  Object.entries(settings)
    .map((entry) => `${entry.join(separator)}\n`)
    .join("");
const sets = (settings) => Object.entries(settings).map(([key, value]) => `--set=${key}=${value}`);

/** A case's settings as files and flags. Where it says nothing they are safe, so that its own setting must fail it. */
const AS_CONFIG = {
  kafka({ nodes = 3, config }, { replicas = 3, config: own = {}, readUncommitted }, { acks = "all", idempotent }) {
    const files = {
      "server.properties": file({ "min.insync.replicas": 2, "default.replication.factor": replicas, ...config }),
    };
    const topic = Object.entries(own).filter(([key]) => !key.startsWith("internal."));
    const flags = sets({
      nodes,
      controllers: 3,
      acks,
      "enable.idempotence": idempotent ?? acks === "all",
      ...Object.fromEntries(topic.map(([key, value]) => [`topic.${key}`, value])),
      ...(readUncommitted && { "isolation.level": "read_uncommitted" }),
    });
    return { files, flags: [...flags, "--kafka-version=4.3.1"] };
  },
  pulsar({ bookies = 1, brokers = 1, brokerConfig, bookieConfig }, { deduplication = false }) {
    const quorums = ["EnsembleSize", "WriteQuorum", "AckQuorum"].map((name) => [
      `managedLedgerDefault${name}`,
      Math.min(2, bookies),
    ]);
    const files = {
      "broker.conf": file({
        ...Object.fromEntries(quorums),
        brokerDeduplicationEnabled: deduplication,
        ...brokerConfig,
      }),
      ...(bookieConfig && { "bookkeeper.conf": file(bookieConfig) }),
    };
    return { files, flags: sets({ nodes: bookies, brokers, "metadata-nodes": 3 }) };
  },
  redis: ({ replicas = 0, config, downAfterMs = 2000 }, _, { waitFor = replicas, deduplicate = true }) => ({
    files: { "redis.conf": file({ appendonly: "no", ...config }, " ") },
    flags: sets({
      nodes: replicas + 1,
      wait: waitFor,
      deduplicate,
      ...(replicas > 0 && { sentinels: 3, "down-after-milliseconds": downAfterMs }),
    }),
  }),
};

function promiseBrokenBy({ id, expect: [anomaly] }) {
  if (id.includes("/retention/")) return "retention=2h";
  if (id.endsWith("/power-loss")) return "power-loss";
  return PROMISES.find((promise) => BROKEN_BY[promise].includes(anomaly));
}

const inTurn = pLimit(clustersAtOnce(capacityOfMachine(), 1));
const verdicts = new Map();

async function validate({ files, flags }) {
  using folder = folderWith(files);
  const args = ["validate", ...Object.keys(files), ...flags, "--no-proof", "--json", "--out", join(folder.path, "run")];
  const { exitCode, stdout, stderr } = await startBrokerproof(args, { cwd: folder.path });
  return { exitCode, promises: stdout ? JSON.parse(stdout).validation.promises : stderr };
}

const unsafe = cases.filter(
  ({ id, expect: damage }) => damage.length > 0 && !Object.values(BEYOND_A_CONFIG).some((ids) => ids.test(id)),
);

test.concurrent.each(unsafe.map((definition) => [definition.id, promiseBrokenBy(definition), definition]))(
  "the settings of %s fail %s",
  async (id, promise, { cluster, topic = {}, producer = {} }) => {
    const config = AS_CONFIG[cluster.broker](cluster.settings, topic, producer);
    config.flags.push(`--require=${promise}`, ...(SET_BY_STORY[id] ?? []));
    const key = JSON.stringify(config);
    if (!verdicts.has(key)) verdicts.set(key, inTurn(validate, config));
    expect(await verdicts.get(key)).toMatchObject({ exitCode: 1, promises: [{ outcome: "fail" }] });
  },
  6 * 3_600_000,
);
