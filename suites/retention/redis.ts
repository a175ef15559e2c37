import {
  compareIds,
  condition,
  crashWorker,
  defineCases,
  operation,
  redis,
  type AckedEvent,
  type RedisCluster,
  type Run,
} from "../../harness/index.js";
import { backlogKept, expiredUnread, sizeLimit, type CleanUp } from "./away.js";
import { snapshots } from "./snapshot.js";

const FILLER = "x".repeat(64 * 1024);

/** Trims the stream, and returns those of the events that come before its new first id. */
async function trim(run: Run<RedisCluster>, events: AckedEvent[], strategy: "MAXLEN" | "MINID", threshold: string) {
  const { topic } = run;
  const firstId = async () => String((await topic.streamInfo())["recorded-first-entry-id"]);
  const before = await firstId();
  const moved = condition("the stream's first id has moved", async () => compareIds(await firstId(), before) > 0);
  const perform = async () => (await topic.primary()).call("XTRIM", topic.stream, strategy, threshold);
  await (await run.inject(operation("trim", await topic.leader(), perform, moved))).prove();
  const first = await firstId();
  return events.filter(({ position = "" }) => compareIds(position, first) < 0);
}

/** Writes other keys until the limit shows. */
async function fillMemory(
  run: Run<RedisCluster>,
  what: string,
  shows: (wasRefused: boolean) => unknown,
): Promise<void> {
  const [node, primary] = [await run.topic.leader(), await run.topic.primary()];
  let fillers = 0;
  let wasRefused = false;
  const noteRefusal = (error: unknown) => {
    if (!String(error).includes("OOM")) throw error;
    wasRefused = true;
  };
  const isFull = condition(what, () => shows(wasRefused));
  const fill = condition(what, async () => {
    await Promise.all(Array.from({ length: 16 }, () => primary.set(`filler-${fillers++}`, FILLER).catch(noteRefusal)));
    return isFull.holds();
  });
  await (await run.inject(operation("memory-pressure", node, () => run.until(fill), isFull))).prove();
  await primary.del(Array.from({ length: fillers }, (_, filler) => `filler-${filler}`));
}

/** The whole stream goes, with its group. */
const evict: CleanUp<RedisCluster> = async (run, { consumed, backlog }) => {
  const [node, primary] = [await run.topic.leader(), await run.topic.primary()];
  const evictedKeys = async () => Number((await run.cluster.probe.info(node, "stats")).evicted_keys);
  // Unlike a read, EXISTS doesn't count as a use of the key.
  const isEvicted = async () => (await evictedKeys()) > 0 && (await primary.exists(run.topic.stream)) === 0;
  await fillMemory(run, "keys were evicted, and the stream is gone", isEvicted);
  return [...consumed, ...backlog];
};

const refuse: CleanUp<RedisCluster> = async (run) => {
  await fillMemory(run, "Redis has refused a write for lack of memory", (wasRefused) => wasRefused);
  return [];
};

const withMemoryLimit = (policy: string) => redis({ config: { maxmemory: "8mb", "maxmemory-policy": policy } });

/** One event is applied, the worker dies with the second in hand, and a third follows. */
async function crashWithEntryPending(run: Run<RedisCluster>): Promise<AckedEvent[]> {
  const publisher = await run.startApplication();
  const applied = await publisher.publish(1);
  await run.drain();
  // A claimed entry comes after newer ones, so it has a key of its own.
  const held = run.event({ key: "order-2" });
  const hold = run.crew.hold(held, "received");
  const later = await publisher.publish([held, run.event()]);
  await (await run.inject(crashWorker(hold))).prove();
  return [...applied, ...later];
}

const readings = (run: Run<RedisCluster>) => ({ deletedPending: () => run.topic.deletedPending() });

export default defineCases("retention", redis(), [
  {
    ...expiredUnread((run, { consumed, backlog }) => trim(run, [...consumed, ...backlog], "MAXLEN", "1")),
    setting: "XTRIM MAXLEN 1",
  },
  {
    ...backlogKept((run, { consumed, backlog }) =>
      trim(run, [...consumed, ...backlog], "MINID", backlog[0]?.position ?? ""),
    ),
    setting: "XTRIM MINID at the oldest unread entry",
  },
  {
    ...sizeLimit(evict),
    setting: "maxmemory with allkeys-lru",
    cluster: withMemoryLimit("allkeys-lru"),
  },
  {
    ...expiredUnread(refuse),
    name: "size-limit-kept",
    shows: "With no eviction a full Redis refuses writes, and keeps the stream.",
    setting: "maxmemory with noeviction",
    expect: [],
    twin: "size-limit",
    cluster: withMemoryLimit("noeviction"),
  },
  {
    name: "trimmed-pending",
    shows: "A trim ignores the pending list: the id stays there, but the entry can never be delivered again.",
    setting: "XTRIM MAXLEN 1 while a dead worker's entry is pending",
    expect: ["missing-effect"],
    readings,
    async story(run) {
      const events = await crashWithEntryPending(run);
      run.expire(await trim(run, events, "MAXLEN", "1"));
      run.claim(
        "the trimmed entry's id is still pending",
        (await run.topic.deletedPending()).join() === events[1]?.position,
      );
      await run.finish();
    },
  },
  {
    name: "pending-kept",
    shows: "A trim that stops at the oldest pending entry leaves it for the worker that claims it.",
    setting: "XTRIM MINID at the oldest pending entry",
    expect: [],
    twin: "trimmed-pending",
    readings,
    async story(run) {
      const events = await crashWithEntryPending(run);
      const [oldest] = await run.topic.pending();
      run.expire(await trim(run, events, "MINID", oldest?.[0] ?? ""));
      await run.finish();
    },
  },
  ...snapshots,
]);
