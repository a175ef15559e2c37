import { operation } from "../../faults/operation.js";
import { condition } from "../../support/wait.js";
import type { Examination } from "../examination.js";
import type { GatePlace } from "../gate.js";
import type { ServiceEvent } from "../script.js";
import type { WritePoint } from "../writes.js";
import { COPIES, secondJoins } from "./second-instance.js";
import type { Round, Window } from "./window.js";

/** For handlers that run side by side in one process to come as far as they can. */
const OVERLAP_MS = 1000;
const BATCH = 6;

const eventsOf = ({ script }: Examination, key: string, count: number): Promise<ServiceEvent[]> =>
  script.eventsFor(Array<string>(count).fill(key));

/** The first to commit waits there, so that each of the others has read what it is about to change. */
const inOneBatch = (point?: WritePoint): Round => ({
  when: "when one batch had several events of a key",
  async play(exam) {
    const key = exam.script.newKey();
    // A row that is yet to be made and one that is there may be written in different ways.
    for (const count of [BATCH / 2, BATCH]) {
      const events = await eventsOf(exam, key, count);
      await using gate = await exam.closeGate("commit", events, point);
      await exam.feed.offer(events);
      if (!point) continue;
      const miss = await exam.missesGate(gate, events);
      if (miss) return miss;
      const allWait = condition("each event waits", async () => (await gate.blocked()).length >= count);
      const isHeld = condition("Postgres holds the first commit", async () => (await gate.held()).length > 0);
      await (
        await exam.run.inject(operation("held-commit", key, () => exam.happens(allWait, OVERLAP_MS), isHeld))
      ).prove();
      gate.open();
      const areApplied = async () => (await exam.traces.read()).isApplied(events.at(-1) as ServiceEvent);
      await exam.happens(condition("the batch is applied", areApplied), exam.graceMs);
    }
    return undefined;
  },
});

/** Kafka gives a key of a topic to one instance, so there the other gets other keys, or this one on another topic. */
const acrossInstances = (moment: GatePlace["moment"], point: WritePoint): Round => ({
  when: `when another instance took a key's later events while one waited to ${moment} an earlier one`,
  async play(exam) {
    const { script, feed, traces, partitions, run } = exam;
    if (exam.instances.length === 1) return undefined;
    const key = script.newKey();
    const onPartition = (partitionIndex: number) => (event: ServiceEvent) => Object.assign(event, { partitionIndex });
    const first = onPartition(0)(await script.event(key));
    await using gate = await exam.closeGate(moment, [first], point);
    await feed.offer([first]);
    const miss = await exam.missesGate(gate, [first]);
    if (miss) return miss;

    const later = (await eventsOf(exam, key, COPIES)).map((event) =>
      onPartition(event.input === first.input ? 0 : partitions - 1)(event),
    );
    if (partitions > 1) later.push(onPartition(1)(await script.event()));
    for (const event of later) await feed.offer([event]);
    const haveMet = condition("the other instance waits too, or has applied a later event", async () => {
      await traces.read();
      return (
        new Set((await gate.blocked()).map(({ role }) => role)).size > 1 ||
        later.some((event) => traces.has(event) && traces.isApplied(event))
      );
    });
    const met = await exam.happens(haveMet, exam.graceMs);
    if (!met)
      return { why: "the other instance kept away from the key while one had an event of it", isRuledOut: true };
    await (await run.inject(operation(`held-${moment}`, first.id, () => Promise.resolve(), haveMet))).prove();
    return undefined;
  },
});

export const hotKey: Window = {
  name: "hot-key",
  shows:
    "Given many events of one key at once, in a batch and across instances, it leaves what it would one at a time.",
  fixes: { missing: "It drops an event that arrives after a later one of its key. Tell events apart by their ids." },
  needsTwoPartitions: true,
  comparesTables: true,
  mayInjectNothing: true,
  rounds: ({ lesson: { commitPoints } }) =>
    commitPoints.length === 0
      ? [inOneBatch()]
      : [
          ...commitPoints.map(inOneBatch),
          secondJoins,
          ...commitPoints.flatMap((point) => [acrossInstances("commit", point), acrossInstances("write", point)]),
        ],
};
