import { condition, isolate, type CaseDefinition, type PulsarCluster } from "../../harness/index.js";
import { oddlySet } from "../pulsar-clusters.js";
import { nodeFailure } from "./common.js";

const RECOVERED = "the restarted broker closed the ledger of its last life with all ten entries";

/** It has no twin: with `reconnect` the broker's defect is a race, which fixtures/schedules has a schedule for. */
export const sessionExpiry: CaseDefinition<PulsarCluster> = {
  ...nodeFailure,
  name: "session-expiry",
  shows:
    "A broker that halts when its ZooKeeper session expires, and is started again, takes writes and has lost none.",
  setting: "zookeeperSessionExpiredPolicy=shutdown",
  cluster: oddlySet,
  expect: [],
  bite: RECOVERED,
  async story(run) {
    const { cluster } = run;
    const [broker, bookie] = [cluster.deployment.node("broker-1"), cluster.deployment.node("bookie-1")];
    await (await run.startPublisher()).publish(10);
    const written = (await run.topic.first.internalStats()).ledgers.at(-1)?.ledgerId ?? -1;

    for (const node of [broker, bookie]) node.expectExit();
    const fault = await run.inject(isolate(cluster, "zookeeper"));
    const isOver = async () => !broker.isRunning && (await cluster.probe.registered()).length === 0;
    await fault.prove(condition("both sessions have expired, and the broker has halted", isOver));

    // A bookie halts too, but only some time after it reaches ZooKeeper again.
    await Promise.all([bookie.kill(), run.stopApplication()]);
    await fault.heal();
    await Promise.all([bookie, broker].map(({ name }) => cluster.startNode(name)));
    await run.finish();
    const ledger = await cluster.probe.ledger(written);
    run.claim(RECOVERED, ledger?.state === "CLOSED" && ledger.lastEntryId === 9);
  },
};
