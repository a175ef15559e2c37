import { condition, operation, type AckedEvent, type Condition, type KafkaCluster } from "../../harness/index.js";
import type { KafkaRun } from "../kafka-clusters.js";
import { HOUR_MS } from "../time.js";
import type { CleanUp } from "./away.js";
import type { Compact } from "./compaction.js";

/** Too small for two events. `segment.bytes` itself can't go below 1 MiB. */
export const SEGMENT_PER_EVENT = { "internal.segment.bytes": "200" };
const COMPACTED = { "cleanup.policy": "compact", "min.cleanable.dirty.ratio": "0" };

/** A change to the topic's settings, as the fault. */
async function reconfigure(run: KafkaRun, name: string, config: Record<string, string>, done: Condition) {
  await (await run.inject(operation(name, run.topic.name, () => run.topic.configure(config), done))).prove();
}

async function beforeLogStart(run: KafkaRun, events: AckedEvent[]): Promise<AckedEvent[]> {
  const start = await run.topic.offset("logStart");
  return events.filter(({ position }) => Number(position) < start);
}

/** The backdated events share one segment, and the others are an hour from expiring, so no clock decides the outcome. */
export const keepOneHour: CleanUp<KafkaCluster> = async (run, { consumed, backlog }) => {
  const moved = condition("the log start has moved", async () => (await run.topic.offset("logStart")) > 0);
  await reconfigure(run, "time-retention", { "retention.ms": String(HOUR_MS) }, moved);
  return beforeLogStart(run, [...consumed, ...backlog]);
};

/** Segments grow again from here, so that the open one, which a size limit spares, takes every later event. */
export const keepOneByte: CleanUp<KafkaCluster> = async (run, { consumed, backlog }) => {
  const openSegment = Number(backlog.at(-1)?.position);
  const moved = condition(
    "the log starts at its open segment",
    async () => (await run.topic.offset("logStart")) === openSegment,
  );
  await reconfigure(
    run,
    "size-retention",
    { "retention.bytes": "1", "internal.segment.bytes": String(2 ** 20) },
    moved,
  );
  return beforeLogStart(run, [...consumed, ...backlog]);
};

/** Turns compaction on, until the cleaner has removed all that it may: overwritten values and, if asked, tombstones. */
export const compact =
  ({ tombstonesToo = false } = {}): Compact<KafkaCluster> =>
  async (run, { publisher, events }) => {
    const removable = events.filter(
      ({ key, value }, at) =>
        (tombstonesToo && value === null) || events.slice(at + 1).some((later) => later.key === key),
    );
    const isCleaned = condition("the cleaner has removed them from the log", async () => {
      const left = (await run.topic.read()).map(({ event }) => event);
      return removable.every(({ id }) => !left.includes(id));
    });
    const perform = async () => {
      await run.topic.configure({ ...COMPACTED, ...(tombstonesToo && { "delete.retention.ms": "1" }) });
      // The cleaner runs only when a segment has closed since its last pass, and a tombstone takes it two.
      let fillers = 0;
      const closeSegmentAndLook = async () => {
        await publisher.publish([run.event({ key: `filler-${++fillers}`, value: "filled" })]);
        return isCleaned.holds();
      };
      await run.until(condition(isCleaned.what, closeSegmentAndLook));
    };
    await (await run.inject(operation("compaction", run.topic.name, perform, isCleaned))).prove();
    return removable;
  };

/** Kafka keeps at least this much. With segments of 100 to 200 bytes, that is the backlog's three and at most one more. */
export const BACKLOG_BYTES = 400;

export const keepBacklogBytes: CleanUp<KafkaCluster> = async (run, { consumed, backlog }) => {
  const moved = condition("the log start has moved", async () => (await run.topic.offset("logStart")) > 0);
  await reconfigure(run, "size-retention", { "retention.bytes": String(BACKLOG_BYTES) }, moved);
  // Or the closing event would push one more out.
  await run.topic.configure({ "retention.bytes": "-1" });
  return beforeLogStart(run, [...consumed, ...backlog]);
};

/** All the events have one key, and only the backdated ones are old enough for the cleaner. */
export const compactAfterOneHour: CleanUp<KafkaCluster> = async (run, { consumed, backlog }) => {
  const removed = async () => {
    const left = (await run.topic.read()).map(({ event }) => event);
    return [...consumed, ...backlog].filter(({ id }) => !left.includes(id));
  };
  const hasRun = condition("the cleaner has removed an overwritten value", async () => (await removed()).length > 0);
  await reconfigure(run, "compaction", { ...COMPACTED, "min.compaction.lag.ms": String(HOUR_MS) }, hasRun);
  return removed();
};
