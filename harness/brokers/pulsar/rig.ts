import { leader } from "../../cluster/roles.js";
import { loseRequests } from "../../faults/lost-request.js";
import type { Run } from "../../runner/run.js";
import { consumerAway } from "../../scenarios/consumer-away.js";
import { cutOff } from "../../scenarios/cut-off.js";
import { diskLost, type LeaveBehind } from "../../scenarios/disk-lost.js";
import { killed, killedInTransactions, restarted } from "../../scenarios/node-down.js";
import { powerCut } from "../../scenarios/power-cut.js";
import { replyLost } from "../../scenarios/reply-lost.js";
import { requestsLost } from "../../scenarios/requests-lost.js";
import { scaled, shortened, type Confirmed, type Rig } from "../../scenarios/rig.js";
import { inTransactions, pooled } from "../../scenarios/sender.js";
import { timingOf } from "../../scenarios/timing.js";
import { zoneLost } from "../../scenarios/zone-lost.js";
import type { Demands } from "../../settings/promises.js";
import type { Values } from "../../settings/values.js";
import type { Weakness } from "../../settings/weakness.js";
import { MOST_TESTED_MEMBERS } from "../zookeeper/topology.js";
import type { PulsarCluster } from "./cluster.js";
import { request } from "./http.js";
import { pulsarJavaClient } from "./java-client.js";
import { pulsar } from "./plan.js";
import { owner } from "./roles.js";
import { zooKeeperKilled } from "./scenarios.js";
import { pulsarZoning } from "./zones.js";

type Config = Record<string, string>;

/** The other bookies get none of the next entries. */
const othersMissEntries: LeaveBehind<PulsarCluster> = async (run, trial, doomed) => {
  const others = run.cluster.probe.region.bookies.map(({ name }) => name).filter((name) => !doomed.includes(name));
  const fault = await run.inject(loseRequests(run.cluster.deployment.links(({ to }) => others.includes(to))));
  await trial.offerEvents();
  await fault.prove();
  return () => fault.heal();
};

const ensembleOf = async ({ topic }: Run<PulsarCluster>) =>
  (await topic.newestLedger())?.ensembles.at(-1)?.bookies ?? [];

const javaSender = (isTransactional: boolean) => (run: Run<PulsarCluster>) =>
  run.startPublisher({ client: { ...pulsarJavaClient(run.topic, isTransactional), sharedAs: "java-producer" } });

async function readBack(
  run: Run<PulsarCluster>,
  brokerConfig: Config,
  bookieConfig: Config,
  zooKeepers: number,
): Promise<Confirmed[]> {
  const { brokers, bookies } = run.cluster.probe.region;
  const ask = async (nodes: { name: string; webPort: number }[], path: string, config: Config) => {
    const each = nodes.map(async ({ name, webPort }) => {
      const actual = JSON.parse((await request(webPort, "GET", path)).text) as Record<
        string,
        string | number | boolean | undefined
      >;
      return Object.entries(config).map(([key, expected]) => ({
        name: `${name} ${key}`,
        expected,
        actual: actual[key]?.toString(),
      }));
    });
    return (await Promise.all(each)).flat();
  };
  const ledger = await run.topic.newestLedger();
  const quorums = ["EnsembleSize", "WriteQuorum", "AckQuorum"].map(
    (name) => brokerConfig[`managedLedgerDefault${name}`],
  );
  return [
    ...(await ask(brokers, "/admin/v2/brokers/configuration/runtime", brokerConfig)),
    ...(await ask(bookies, "/api/v1/config/server_config", bookieConfig)),
    {
      name: "ZooKeeper's members",
      expected: String(zooKeepers),
      actual: String((await run.cluster.probe.zooKeeper.serving()).length),
    },
    {
      name: "ledger quorums",
      expected: quorums.join("/"),
      actual: ledger && [ledger.ensembleSize, ledger.writeQuorumSize, ledger.ackQuorumSize].join("/"),
    },
  ];
}

export function pulsarRig(values: Values, demands: Demands, weaknesses: readonly Weakness[]): Rig<PulsarCluster> {
  const ensemble = values.number("broker", "managedLedgerDefaultEnsembleSize");
  const bookies = Math.min(values.nodes, ensemble + 1);
  const ownBrokers = values.number("layout", "brokers");
  const brokers = Math.min(ownBrokers, 2);
  const ownZooKeepers = values.number("layout", "metadata-nodes");
  const zooKeepers = Math.min(ownZooKeepers, MOST_TESTED_MEMBERS);
  const sessions = {
    broker: values.number("broker", "metadataStoreSessionTimeoutMillis"),
    bookie: values.number("bookie", "zkTimeout", 30_000),
  };
  const timing = timingOf(Math.max(sessions.broker, sessions.bookie), 10_000, 30_000, demands.availableMs);
  const [brokerSessionMs, bookieSessionMs] = [sessions.broker, sessions.bookie].map((ms) =>
    Math.min(ms, timing.detectionMs),
  ) as [number, number];
  const brokerConfig = {
    ...values.all("broker"),
    metadataStoreSessionTimeoutMillis: String(brokerSessionMs),
    autoSkipNonRecoverableData: "true",
    // The broker skips a whole read that fails, and so would take sound entries along with a lost one.
    dispatcherMaxReadBatchSize: "1",
  };
  const bookieConfig = {
    ...values.all("bookie"),
    zkTimeout: String(bookieSessionMs),
    autoRecoveryDaemonEnabled: "false",
  };
  const plan = (ownDisks?: boolean) => pulsar({ bookies, brokers, zooKeepers, brokerConfig, bookieConfig, ownDisks });
  const copies = values.number("broker", "managedLedgerDefaultWriteQuorum");
  const inZone = pulsarZoning(values).copiesInOneZone;
  const roles = [leader, owner];
  const outage = { timing, keepsDisks: values.isPersistent };
  return {
    setup: { cluster: plan() },
    startSender: pooled(javaSender(false), values.producers),
    client: "Pulsar's Java producer on its defaults",
    scenarios: [
      diskLost(copies > 1 ? othersMissEntries : undefined),
      zoneLost({ copies: inZone, holders: ensembleOf }, inZone < copies ? othersMissEntries : undefined),
      ...(bookies > 1 ? [cutOff(bookies > ensemble, timing.detectionMs)] : []),
      replyLost(),
      requestsLost(),
      consumerAway(weaknesses, demands.retentionMs),
      killed(roles, outage),
      restarted(outage),
      zooKeeperKilled(timing),
      killedInTransactions(roles, outage, inTransactions(javaSender(true))),
      { ...powerCut(values.isPersistent), setup: { cluster: plan(true) } },
    ],
    readBack: (run) => readBack(run, brokerConfig, bookieConfig, zooKeepers),
    resumesWithinMs: timing.statedMs,
    notes: [
      ...scaled("bookies", values.nodes, bookies),
      ...scaled("brokers", ownBrokers, brokers),
      ...scaled("metadata nodes", ownZooKeepers, zooKeepers),
      ...shortened({
        metadataStoreSessionTimeoutMillis: [sessions.broker, brokerSessionMs],
        zkTimeout: [sessions.bookie, bookieSessionMs],
        dispatcherReadFailureBackoffInitialTimeInMs: [15_000, 200],
      }),
      "So that a loss shows as one, acknowledged messages are retained, autoSkipNonRecoverableData is on and auto-recovery is off.",
      "The verdict is for a namespace and a topic that have no policies besides those that were read.",
    ],
    untestable: { upgrade: "brokerproof upgrades only Kafka and Redis" },
  };
}
