import {
  condition,
  isolate,
  kill,
  leaderMovedFrom,
  onLeader,
  type Experiment,
  type RedisCluster,
  type Run,
} from "../../harness/index.js";
import { followersOf, nodeFailure } from "./common.js";

const UNCONFIRMED = "with one replica on each side, the old primary's write was not acknowledged";

/** Sentinel promotes one replica, and the other returns to the old primary before it is told. Then one write. */
async function writeToOldPrimary(run: Run<RedisCluster>) {
  const publisher = await run.startPublisher();
  await publisher.publish(1);
  const primary = await run.topic.leader();
  const [straggler] = await followersOf(run);

  await (await run.inject(isolate(run.cluster, straggler))).prove();
  const cutOff = await run.inject(onLeader(run, isolate(run.cluster, primary)));
  await cutOff.prove(leaderMovedFrom(run, primary));
  // Their absence holds open a moment that otherwise ends when they reach the straggler.
  await (await run.inject(kill(run.cluster, "sentinel-1", "sentinel-2", "sentinel-3"))).prove();
  await cutOff.heal();
  await run.until(
    condition(`${straggler} follows ${primary} again`, async () =>
      (await run.cluster.probe.onlineReplicas(primary)).includes(straggler),
    ),
  );
  const send = publisher.send();
  await send.ended();
  return send;
}

export const waitOne: Experiment<RedisCluster> = {
  ...nodeFailure,
  name: "wait-one",
  shows: "WAIT 1 is no quorum: after a failover, a replica that wasn't promoted can confirm the old primary's write.",
  expect: ["lost-event"],
  async story(run) {
    await (await writeToOldPrimary(run)).acked();
    await run.finish({ publisher: await run.recover().then(() => run.startPublisher()) });
  },
};

export const waitAll: Experiment<RedisCluster> = {
  ...nodeFailure,
  name: "wait-all",
  shows: "A write that every replica must confirm can't be acknowledged by a primary that has been replaced.",
  expect: [],
  twin: waitOne.name,
  async story(run) {
    run.claim(UNCONFIRMED, !(await writeToOldPrimary(run)).isAcked);
    await run.finish({ publisher: await run.recover().then(() => run.startPublisher()) });
  },
};
