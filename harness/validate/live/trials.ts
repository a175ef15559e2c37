import type { Cluster } from "../../brokers/broker.js";
import { wipeDisk } from "../../faults/disk-wipe.js";
import type { Fault } from "../../faults/fault.js";
import { restartGracefully } from "../../faults/graceful-restart.js";
import { kill } from "../../faults/kill.js";
import { loseReplies } from "../../faults/lost-reply.js";
import { loseRequests } from "../../faults/lost-request.js";
import { operation } from "../../faults/operation.js";
import { isolate } from "../../faults/partition.js";
import { losePower } from "../../faults/power-loss.js";
import type { Run } from "../../runner/run.js";
import { condition, happens, type Condition } from "../../support/wait.js";
import { shortDuration, type PromiseName } from "../promises.js";
import type { Weakness } from "../weaknesses/weakness.js";
import { onLeader, onRole } from "../../runner/aim.js";
import { leaderMovedFrom, leftInSyncSet } from "../../runner/conditions.js";
import type { Setup, Timing, Trial } from "./rig.js";
import type { StartSender } from "./sender.js";
import type { Stage } from "./stage.js";
import { Traffic } from "./traffic.js";

/** Names the node that has a role at the moment. */
export type Role<C extends Cluster> = (run: Run<C>) => Promise<string | undefined>;

export const leader = (run: Run): Promise<string> => run.topic.leader();

const EVENTS_AS_EVIDENCE = 5;
const UNDER_TRAFFIC: PromiseName[] = ["no-loss", "available", "no-duplicates", "ordered"];
/** How long a node stays down past its detection where the time isn't judged. */
const LINGER_MS = 3000;

/**
 * Writes may go on for a while and stop only once the broker has noticed, so only later events count. A new worker
 * must consume them: it depends on the progress that the broker kept, and not on how one client library reconnects.
 */
async function resumes(run: Run, traffic: Traffic, node: string, withinMs: number): Promise<boolean> {
  const endsAt = performance.now() + withinMs;
  const inTime = (wanted: Condition) => happens(run.until(wanted, { withinMs: endsAt - performance.now() }));
  if (!(await inTime(leftInSyncSet(run, node)))) return false;
  await Promise.all(run.crew.running.map((worker) => worker.process.kill()));
  // One that can't start consumes nothing, which is what the wait finds.
  run.startWorker().catch(() => undefined);
  return inTime(traffic.flows(EVENTS_AS_EVIDENCE));
}

/** Takes down the node of each role in turn, under traffic, and lets the cluster recover between them. */
function inTurn<C extends Cluster>(
  takeDown: (cluster: Cluster, node: string) => Fault,
  roles: Role<C>[],
  timing: Timing,
): Trial<C>["story"] {
  return async (run, stage) => {
    const isTimed = stage.judged.includes("available") || stage.judged.includes("transactions");
    const withinMs = isTimed ? timing.allowedMs : timing.detectionMs + LINGER_MS;
    const limit = shortDuration(timing.statedMs);
    const [first] = await Promise.all([stage.begin(), run.startWorker()]);
    await run.until(run.crew.reaches(first, "progressed"));
    const deliveries = () => run.crew.visitors(first, "received").length;
    const deliveredBefore = deliveries();
    const traffic = new Traffic(run, stage);
    const tried = new Set<string>();
    for (const role of roles) {
      await run.until(traffic.flows(EVENTS_AS_EVIDENCE));
      const node = await role(run);
      if (node === undefined || tried.has(node)) continue;
      tried.add(node);
      const fault = await run.inject(onRole(() => role(run), takeDown(run.cluster, node)));
      const resumed = await resumes(run, traffic, node, withinMs);
      await fault.prove();
      stage.claimInTime("available", `with ${node} down, writes and consuming resumed within ${limit}`, resumed);
      stage.claimInTime("transactions", `with ${node} down, transactions committed again within ${limit}`, resumed);
      if (!resumed) break;
      await run.recover();
    }
    traffic.stop();
    stage.claim("available", "the group kept its progress", deliveries() === deliveredBefore);
    await stage.finish();
  };
}

export const killed = <C extends Cluster>(roles: Role<C>[], timing: Timing): Trial<C> => ({
  name: "killed",
  shows: "A node is killed under traffic, and comes back on its data.",
  promises: UNDER_TRAFFIC,
  story: inTurn(kill, roles, timing),
});

export const restarted = <C extends Cluster>(timing: Timing): Trial<C> => ({
  name: "restarted",
  shows: "The node that takes the writes shuts down under traffic, as in a rolling restart.",
  promises: UNDER_TRAFFIC,
  story: inTurn(restartGracefully, [leader], timing),
});

export const killedInTransactions = <C extends Cluster>(
  roles: Role<C>[],
  timing: Timing,
  startSender: StartSender<C>,
): Trial<C> => ({
  name: "killed-in-transactions",
  shows: "A node is killed while a producer commits one transaction after another.",
  promises: ["transactions"],
  startSender,
  story: inTurn(kill, roles, timing),
});

export const cutOff = <C extends Cluster>(failsOver: boolean, { detectionMs }: Timing): Trial<C> => ({
  name: "cut-off",
  shows: "The node that takes the writes is cut off from its peers, while clients still reach it.",
  promises: ["no-loss"],
  async story(run, stage) {
    await stage.begin();
    const node = await run.topic.leader();
    const fault = await run.inject(onLeader(run, isolate(run.cluster, node)));
    await stage.offerEvents();
    await fault.prove(failsOver ? leaderMovedFrom(run, node) : undefined, { withinMs: detectionMs + 60_000 });
    await stage.finish();
  },
});

/** Leaves the node's followers behind, offering events as it goes. Returns what follows the loss of the disk. */
export type LeaveBehind<C extends Cluster> = (run: Run<C>, stage: Stage, node: string) => Promise<() => Promise<void>>;

export const diskLost = <C extends Cluster>(leaveBehind?: LeaveBehind<C>): Trial<C> => ({
  name: "disk-lost",
  shows: `The node that takes the writes loses its disk${leaveBehind ? ", after its followers have fallen behind" : ""}.`,
  promises: ["no-loss"],
  async story(run, stage) {
    await stage.begin();
    const node = await run.topic.leader();
    const afterwards = await leaveBehind?.(run, stage, node);
    await (await run.inject(wipeDisk(run.cluster, node))).prove();
    await afterwards?.();
    await stage.finish();
  },
});

/** A producer with `acks=0` awaits no reply, so nothing can show that it missed one. */
export const replyLost = <C extends Cluster>(awaitsReplies = true): Trial<C> => ({
  name: "reply-lost",
  shows: "An event is stored and its acknowledgement is lost, so the client may send it again.",
  promises: ["no-duplicates"],
  async story(run, stage) {
    await stage.begin();
    const before = await run.topic.storedCount();
    const fault = await run.inject(loseReplies(run.clientLinks));
    const send = stage.send();
    const isStored = async () => (await run.topic.storedCount()) > before;
    await fault.prove(
      awaitsReplies
        ? condition(
            `${send.event.id} is stored and gets no acknowledgement`,
            async () => (await isStored()) && send.staysUnacknowledged(),
          )
        : condition(`${send.event.id} is stored`, isStored),
    );
    await fault.heal();
    await send.ended();
    await stage.finish();
  },
});

export const requestsLost = <C extends Cluster>(): Trial<C> => ({
  name: "requests-lost",
  shows: "Requests for one key are lost in flight, and later ones follow at once.",
  promises: ["ordered", "no-duplicates"],
  async story(run, stage) {
    await stage.begin();
    const before = await run.topic.storedCount();
    const fault = await run.inject(loseRequests(run.clientLinks));
    await stage.offerEvents();
    await fault.prove(condition("none of them was stored", async () => (await run.topic.storedCount()) === before));
    await fault.heal();
    await Promise.all(Array.from({ length: 3 }, () => stage.send().ended()));
    await stage.finish();
  },
});

export const powerCut = <C extends Cluster>(setup: Partial<Setup<C>>): Trial<C> => ({
  name: "power-loss",
  shows: "Every node loses power at once, and with it all that it had not synced.",
  promises: ["power-loss"],
  setup,
  async story(run, stage) {
    await stage.begin();
    // Under traffic, so that a sync on a timer can't have covered the last acknowledged events by luck.
    const traffic = new Traffic(run, stage);
    await run.until(traffic.isAcknowledged(EVENTS_AS_EVIDENCE));
    const fault = await run.inject(losePower(run.cluster));
    traffic.stop();
    await stage.stopClients();
    await run.recover();
    await fault.prove(condition("every node is back on what its disk had synced", () => run.cluster.isHealthy()));
    await stage.finish();
  },
});

/** Nobody can wait for days, so the time is computed, from settings that the running cluster has confirmed. */
export const consumerAway = <C extends Cluster>(weaknesses: readonly Weakness[], retentionMs = 0): Trial<C> => ({
  name: "consumer-away",
  shows: "The consumer is away for a moment and then gets every event. The full time is computed, not run.",
  promises: ["retention"],
  async story(run, stage) {
    const [first, worker] = await Promise.all([stage.begin(), run.startWorker()]);
    await run.until(run.crew.reaches(first, "progressed"));
    const isAway = condition("no worker runs", () => run.crew.running.length === 0);
    const fault = await run.inject(operation("consumer-away", worker.name, () => worker.stop(), isAway));
    await stage.send().acked();
    await fault.prove(condition("an event waits unread", async () => (await run.topic.lag()) > 0));
    const isTooShort = weaknesses.some(
      ({ promises, dependsOnTraffic }) => promises.includes("retention") && !dependsOnTraffic,
    );
    stage.claim(
      "retention",
      `the settings keep an unread event for ${shortDuration(retentionMs)} (computed, not run)`,
      !isTooShort,
    );
    await stage.finish();
  },
});
