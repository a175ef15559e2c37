// For tests: safe configs, the same with one protection removed, and what `validate` must say of each.
import type { PromiseName } from "../../settings/promises.js";
import type { ScenarioName } from "../../settings/weakness.js";

export interface Expected {
  broken?: PromiseName;
  /** The scenario that must break it. */
  by?: ScenarioName;
  blamed?: string;
  basis?: string;
  proven?: boolean;
  says?: RegExp;
}

const KAFKA = "kafka/server.properties --kafka-version 4.3.1";
const CONSUMER = `kafka/consumer.properties ${KAFKA}`;
const AUTO_COMMIT = `${CONSUMER} --set enable.auto.commit=true --require no-loss`;
const KAFKA_3 = "kafka/server.properties --kafka-version 3.9.2";
const ZOOKEEPER = "kafka/zookeeper.properties --kafka-version 3.9.2 --nodes 3 --set controllers=3";
const SEPARATE = `${KAFKA} --set separate-controllers=true`;
const PULSAR_COUNTS = "--set brokers=2 --set metadata-nodes=3";
const PULSAR = `pulsar/broker.conf --nodes 3 ${PULSAR_COUNTS}`;
const REDIS = "redis/redis.conf redis/sentinel.conf --nodes 3 --set sentinels=3";
const ONE_BROKER =
  "--nodes 1 --set default.replication.factor=1 --set min.insync.replicas=1 --set offsets.topic.replication.factor=1";
const EXTRAS = "--require no-duplicates,ordered,power-loss,retention=2d";
const ZONES = "--set zones=a,b,c --set metadata-zones=a,b,c --require zone-loss";
const SHARED_ZONE = `${ZONES} --set zones=a,a,b`;
const REDIS_UPGRADE = `${REDIS} --set wait=2 --redis-version 7.0 --require upgrade=8.8 --accept port,dir,monitor`;
const UNAPPLIED = "process.roles,node.id,controller.quorum.voters,listeners,controller.listener.names,log.dirs";
const KAFKA_UPGRADE = `${KAFKA_3} --require upgrade=4.3.1 --accept ${UNAPPLIED}`;
const QUORUM_ONLY = "--require available --accept killed,restarted";
const DILEMMA = /No setting keeps (no-loss and available|available and no-loss) together/;

/** A fault breaks the promise and shows the setting at fault, and with the change that fault passes. */
const proven = (broken: PromiseName, blamed: string, by?: ScenarioName): Expected => ({
  broken,
  blamed,
  by,
  basis: "shown",
  proven: true,
});
/** Nothing is called proven. */
const unproven = (broken: PromiseName, blamed: string, basis: string, says?: RegExp): Expected => ({
  broken,
  blamed,
  basis,
  proven: false,
  says,
});

/** Name, arguments, and what is expected. A config with no broken promise must pass. */
export const CONFIGS: [name: string, args: string, expected?: Expected][] = [
  ["redis/safe", `${REDIS} --set wait=2 --require no-loss,retention=1h`],
  ["redis/default-client", REDIS, unproven("no-loss", "wait", "shown", DILEMMA)],
  ["redis/no-wait", `${REDIS} --require no-loss`, { ...proven("no-loss", "wait"), says: /--set wait=2/ }],
  ["redis/wait-one", `${REDIS} --set wait=1 --require no-loss`, proven("no-loss", "wait", "stale-primary")],
  ["redis/wait-all", `${REDIS} --set wait=2`, unproven("available", "nodes", "shown", DILEMMA)],
  [
    "redis/accepted",
    `${REDIS} --set wait=1 --accept stale-primary`,
    { says: /^PASS .* on Redis \d.*WAIT 1.*; risks accepted: stale-primary, and with them the unsafe wait=1$/m },
  ],
  [
    "redis/no-append-only",
    `${REDIS} --set wait=2 --set appendonly=no --require no-loss`,
    proven("no-loss", "appendonly"),
  ],
  [
    "redis/eviction",
    "redis/cache.conf --nodes 3 --set sentinels=3 --set wait=2 --require retention=1h",
    proven("retention", "maxmemory-policy", "memory-full"),
  ],
  [
    "redis/ephemeral",
    `${REDIS} --set wait=2 --set appendfsync=always --set persistent=false --require power-loss`,
    proven("power-loss", "persistent"),
  ],
  ["redis/no-sentinels", `${REDIS} --set sentinels=0 --require available`, proven("available", "sentinels", "killed")],
  [
    "redis/no-sentinels-restarted",
    `${REDIS} --set sentinels=0 --require available --accept killed`,
    proven("available", "sentinels", "restarted"),
  ],
  ["redis/one-server", "redis/redis.conf --nodes 1 --require no-loss", proven("no-loss", "nodes")],
  [
    "redis/no-spare-replica",
    `${REDIS} --set min-replicas-to-write=2 --require available`,
    proven("available", "nodes"),
  ],
  ["redis/resends", `${REDIS} --require no-duplicates`, proven("no-duplicates", "deduplicate")],
  ["redis/pool", `${REDIS} --set producers=2 --require ordered`, proven("ordered", "producers")],
  ["redis/no-sync", `${REDIS} --set appendfsync=no --require power-loss`, proven("power-loss", "appendfsync")],
  ["redis/stated-time", `${REDIS} --require available=45s`],
  ["redis/older", `${REDIS} --set wait=2 --require no-loss --redis-version 7.4`, { says: /^PASS .* on Redis 7\.4/m }],
  [
    "redis/two-sentinels",
    `${REDIS} --set sentinels=2 ${QUORUM_ONLY}`,
    proven("available", "sentinels", "sentinel-killed"),
  ],
  ["redis/unanimous", `${REDIS} --set quorum=3 ${QUORUM_ONLY}`, proven("available", "sentinels", "sentinel-killed")],
  [
    "redis/valkey",
    `${REDIS} --set wait=1 --accept stale-primary --valkey-version 9.0`,
    { says: /^PASS .* on Valkey 9\.0\.\d+, with/m },
  ],
  [
    "redis/valkey-no-wait",
    "redis/valkey.conf redis/sentinel.conf --nodes 3 --set sentinels=3 --require no-loss",
    { ...proven("no-loss", "wait"), says: /^FAIL no-loss on Valkey 9\.1\.\d+, with/m },
  ],
  ["redis/zones", `${REDIS} --set wait=1 ${ZONES}`, { says: /^PASS zone-loss on Redis[^]*destroys 1 of 3 copies/m }],
  ["redis/one-zone", `${REDIS} --set wait=1 ${ZONES} --set zones=a,a,a`, proven("zone-loss", "zones", "zone-loss")],
  ["redis/upgrade", REDIS_UPGRADE, { says: /^PASS upgrade=8\.8 on Redis 7\.0/m }],
  [
    "redis/upgrade-unsaved",
    `${REDIS_UPGRADE} --set appendonly=no --set shutdown-on-sigterm=nosave`,
    proven("upgrade", "appendonly", "rolling-upgrade"),
  ],
  ["redis/extras", `${REDIS} --set appendfsync=always --set deduplicate=true ${EXTRAS}`],

  ["kafka/safe", `${KAFKA} --set producer.compression.type=zstd`, { says: /^PASS .* on Kafka 4\.3\.1, with .*Java/m }],
  ["kafka/acks-one", `${KAFKA} kafka/leader-ack.properties --require no-loss`, proven("no-loss", "acks")],
  ["kafka/one-copy", `${KAFKA} --set default.replication.factor=1`, proven("no-loss", "default.replication.factor")],
  [
    "kafka/min-isr-one",
    `${KAFKA} --set min.insync.replicas=1 --require no-loss`,
    proven("no-loss", "min.insync.replicas"),
  ],
  [
    "kafka/min-isr-all",
    `${KAFKA} --set min.insync.replicas=3 --require available`,
    proven("available", "min.insync.replicas"),
  ],
  [
    "kafka/unclean",
    `${KAFKA} --set unclean.leader.election.enable=true --require no-loss`,
    proven("no-loss", "unclean.leader.election.enable"),
  ],
  [
    "kafka/one-copy-offsets",
    `${KAFKA} --set offsets.topic.replication.factor=1 --require available`,
    proven("available", "offsets.topic.replication.factor"),
  ],
  [
    "kafka/not-idempotent",
    `${KAFKA} --set enable.idempotence=false --require no-duplicates`,
    proven("no-duplicates", "enable.idempotence"),
  ],
  [
    "kafka/reorders",
    `${KAFKA} --set enable.idempotence=false --require ordered`,
    proven("ordered", "enable.idempotence"),
  ],
  ["kafka/no-flush", `${KAFKA} --require power-loss`, proven("power-loss", "log.flush.interval.messages")],
  [
    "kafka/ephemeral",
    `${KAFKA} --set log.flush.interval.messages=1 --set persistent=false --require power-loss`,
    proven("power-loss", "persistent"),
  ],
  [
    "kafka/short-retention",
    `${KAFKA} --require retention=5d`,
    { ...unproven("retention", "log.retention.hours", "computed"), by: "consumer-away" },
  ],
  [
    "kafka/small-retention",
    `${KAFKA} --set log.retention.bytes=1000000000 --require retention=1h --traffic 1MB/s`,
    unproven("retention", "log.retention.bytes", "computed", /--set log.retention.bytes=3600000000/),
  ],
  ["kafka/one-broker", `${KAFKA} ${ONE_BROKER} --require no-loss`, proven("no-loss", "default.replication.factor")],
  ["kafka/too-slow", `${KAFKA} --require available=2s`, { broken: "available", says: /No setting is known/ }],
  ["kafka/transactions", `${KAFKA} --require transactions`],
  [
    "kafka/one-copy-transactions",
    `${KAFKA} --set transaction.state.log.replication.factor=1 --set transaction.state.log.min.isr=1 --require transactions`,
    proven("transactions", "transaction.state.log.replication.factor"),
  ],
  [
    "kafka/reads-aborted",
    `${KAFKA} kafka/reads-uncommitted.properties --require transactions`,
    proven("transactions", "isolation.level", "killed-in-transactions"),
  ],
  [
    "kafka/safe-consumer",
    `${CONSUMER} --require no-loss,transactions`,
    { says: /^PASS .* and a consumer \(.*read_committed\)$/m },
  ],
  [
    "kafka/resets-to-latest",
    `${CONSUMER} --set auto.offset.reset=latest --require no-loss`,
    proven("no-loss", "auto.offset.reset", "new-group"),
  ],
  [
    "kafka/auto-commit",
    `${AUTO_COMMIT} --set processing=asynchronous`,
    proven("no-loss", "enable.auto.commit", "consumer-killed"),
  ],
  [
    "kafka/auto-commit-in-poll",
    `${AUTO_COMMIT} --set processing=synchronous --accept cut-off,disk-lost,killed,restarted`,
  ],
  [
    "kafka/older",
    `${KAFKA} --require no-loss --kafka-version 4.1.1`,
    { ...proven("no-loss", "version"), says: /^FAIL no-loss on Kafka 4\.1\.1[^]*flags: --kafka-version 4\.3\.1$/m },
  ],
  ["kafka/separate-controllers", SEPARATE, { says: /^PASS available.*controller-killed[^]*3 separate controllers/m }],
  [
    "kafka/one-controller",
    `${SEPARATE} --set controllers=1 ${QUORUM_ONLY}`,
    proven("available", "controllers", "controller-killed"),
  ],
  [
    "kafka/two-voters",
    `${KAFKA} --set controllers=2 --require available`,
    proven("available", "controllers", "killed"),
  ],
  ["kafka/3.9-safe", `${KAFKA_3} --accept disk-lost`, { says: /^PASS .* on Kafka 3\.9\.2, with .*version=3\.9\.2$/m }],
  ["kafka/3.9-disk-lost", `${KAFKA_3} --require no-loss`, proven("no-loss", "version", "disk-lost")],
  [
    "kafka/3.9-six-in-flight",
    `${KAFKA_3} --set max.in.flight.requests.per.connection=6 --require no-duplicates`,
    proven("no-duplicates", "enable.idempotence", "reply-lost"),
  ],
  [
    "kafka/zookeeper-safe",
    `${ZOOKEEPER} --accept disk-lost`,
    { says: /^PASS .* on Kafka 3\.9\.2 and ZooKeeper, with [^]*^PASS available.*zookeeper-killed/m },
  ],
  ["kafka/zookeeper-disk-lost", `${ZOOKEEPER} --require no-loss`, proven("no-loss", "version", "disk-lost")],
  [
    "kafka/zookeeper-acks-one",
    `${ZOOKEEPER} --set acks=1 --require no-loss --accept disk-lost`,
    proven("no-loss", "acks", "cut-off"),
  ],
  [
    "kafka/one-zookeeper",
    `${ZOOKEEPER} --set controllers=1 ${QUORUM_ONLY}`,
    proven("available", "controllers", "zookeeper-killed"),
  ],
  ["kafka/zookeeper-power-loss", `${ZOOKEEPER} --set log.flush.interval.messages=1 --require power-loss`],
  ["kafka/zookeeper-transactions", `${ZOOKEEPER} --require transactions`],
  ["kafka/zones", `${KAFKA} ${ZONES}`],
  [
    "kafka/no-racks",
    `${SEPARATE} --set default.replication.factor=2 ${SHARED_ZONE}`,
    proven("zone-loss", "rack-aware", "zone-loss"),
  ],
  ["kafka/two-copies-in-a-zone", `${SEPARATE} ${SHARED_ZONE}`, proven("zone-loss", "min.insync.replicas", "zone-loss")],
  ["kafka/upgrade", KAFKA_UPGRADE, { says: /^PASS upgrade=4\.3\.1 on Kafka 3\.9\.2/m }],
  [
    "kafka/upgrade-ephemeral",
    `${KAFKA_UPGRADE} ${ONE_BROKER} --set controllers=1 --set persistent=false`,
    proven("upgrade", "persistent", "rolling-upgrade"),
  ],
  ["kafka/extras", `${KAFKA} --set log.flush.interval.messages=1 --set compression.type=lz4 ${EXTRAS}`],

  ["pulsar/safe", PULSAR],
  [
    "pulsar/one-copy",
    `pulsar/one-copy.conf --nodes 2 ${PULSAR_COUNTS} --set brokers=1 --require no-loss`,
    proven("no-loss", "managedLedgerDefaultAckQuorum"),
  ],
  [
    "pulsar/ack-quorum-one",
    `${PULSAR} --set managedLedgerDefaultAckQuorum=1 --require no-loss`,
    proven("no-loss", "managedLedgerDefaultAckQuorum"),
  ],
  ["pulsar/no-spare-bookie", `${PULSAR} --nodes 2 --require available`, proven("available", "nodes")],
  ["pulsar/one-broker", `${PULSAR} --set brokers=1 --require available`, proven("available", "brokers")],
  [
    "pulsar/one-zookeeper",
    `${PULSAR} --set metadata-nodes=1 ${QUORUM_ONLY}`,
    proven("available", "metadata-nodes", "zookeeper-killed"),
  ],
  [
    "pulsar/two-zookeepers",
    `${PULSAR} --set metadata-nodes=2 ${QUORUM_ONLY}`,
    proven("available", "metadata-nodes", "zookeeper-killed"),
  ],
  [
    "pulsar/five-zookeepers",
    `${PULSAR} --set metadata-nodes=5 ${QUORUM_ONLY}`,
    { says: /^Scaled down from 5 metadata nodes to 3/m },
  ],
  [
    "pulsar/no-deduplication",
    `${PULSAR} --set brokerDeduplicationEnabled=false --require no-duplicates`,
    proven("no-duplicates", "brokerDeduplicationEnabled"),
  ],
  ["pulsar/pool", `${PULSAR} --set producers=2 --require ordered`, proven("ordered", "producers")],
  [
    "pulsar/no-sync",
    `${PULSAR} --set journalSyncData=false --require power-loss`,
    proven("power-loss", "journalSyncData"),
  ],
  [
    "pulsar/short-ttl",
    `${PULSAR} --set ttlDurationDefaultInSeconds=600 --require retention=1h`,
    unproven("retention", "ttlDurationDefaultInSeconds", "computed"),
  ],
  ["pulsar/transactions", `${PULSAR} --set transactionCoordinatorEnabled=true --require transactions`],
  [
    "pulsar/no-spare-for-transactions",
    `${PULSAR} --nodes 2 --set transactionCoordinatorEnabled=true --require transactions`,
    proven("transactions", "nodes"),
  ],
  ["pulsar/zones", `${PULSAR} ${ZONES}`],
  ["pulsar/one-zone", `${PULSAR} ${ZONES} --set zones=a,a,a`, proven("zone-loss", "zones", "zone-loss")],
  ["pulsar/extras", `${PULSAR} ${EXTRAS}`],
];

/** A passing and a failing config for each broker. */
export const FEW_CONFIGS = [
  "redis/safe",
  "redis/default-client",
  "redis/wait-one",
  "kafka/safe",
  "kafka/acks-one",
  "pulsar/safe",
  "pulsar/one-copy",
];
