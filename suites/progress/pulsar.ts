import { condition, crashAtHold, defineCases, operation, type PulsarCluster, type Run } from "../../harness/index.js";
import { oddlySet, small } from "../pulsar-clusters.js";

const HOLES = 4;
const consumer = { subscriptionType: "Shared", concurrent: true } as const;

/** Every other event is slow, and the worker dies with those in hand. The topic is then unloaded, as by a rebalance. */
async function unloadWithHoles(run: Run<PulsarCluster>): Promise<void> {
  const publisher = await run.startApplication();
  for (let hole = 1; hole <= HOLES; hole++) {
    const [slow, quick] = [run.event({ key: `slow-${hole}` }), run.event({ key: `quick-${hole}` })];
    const hold = run.crew.hold(slow, "received");
    await publisher.publish([slow, quick]);
    await run.until(run.crew.reaches(quick, "progressed"));
    if (hole === HOLES) await crashAtHold(run, hold, HOLES);
  }

  let isReloaded = false;
  const reload = () => run.topic.reload().then(() => (isReloaded = true));
  const reloaded = condition("the broker has loaded the topic again", () => isReloaded);
  await (await run.inject(operation("unload", run.topic.address.label, reload, reloaded))).prove();
  await run.finish();
}

export default defineCases("progress", small, [
  {
    name: "ack-holes",
    shows: "A subscription with more holes than the broker saves forgets acknowledgements when its topic is unloaded.",
    setting: `managedLedgerMaxUnackedRangesToPersist=1, and ${HOLES} holes; no inbox`,
    expect: ["duplicate-effect"],
    cluster: oddlySet,
    consumer,
    story: unloadWithHoles,
  },
  {
    name: "ack-holes-saved",
    shows: "Below that limit, the acknowledgements between the holes outlive an unload.",
    setting: `the default limit, and ${HOLES} holes; no inbox`,
    expect: [],
    twin: "ack-holes",
    consumer,
    story: unloadWithHoles,
  },
]);
