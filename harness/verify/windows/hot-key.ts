import { operation } from "../../faults/operation.js";
import { condition } from "../../support/wait.js";
import type { Examination, Miss } from "../examination.js";
import type { ServiceEvent } from "../script.js";
import { describeStep, type ServiceStep } from "../steps.js";
import type { LearnedPoint } from "../points.js";
import { describePoint } from "../writes.js";
import { COPIES, secondJoins } from "./second-instance.js";
import type { Round, Window } from "./window.js";

/** For handlers that run side by side in one process to come as far as they can. */
const OVERLAP_MS = 1000;
const BATCH = 6;

/** The first to commit waits there, so that each of the others has read what it is about to change. */
const inOneBatch = (point?: LearnedPoint): Round => ({
  when: "when one batch had several events of a key",
  async play(exam) {
    const { key, input } = exam.script.wayTo(point);
    // A row that is yet to be made and one that is there may be written in different ways.
    for (let batches = point?.keys ? 1 : 2; batches > 0; batches--) {
      const events = await exam.script.eventsFor(Array<string>(BATCH).fill(key), input);
      if (!point) {
        await exam.feed.offer(events);
        continue;
      }
      await using gate = await exam.holdInCommit(events, point);
      if (gate.miss) return gate.miss;
      const allWait = condition("each event waits", async () => (await gate.blocked()).length >= BATCH);
      const isHeld = condition("Postgres holds the first commit", async () => (await gate.held()).length > 0);
      await (
        await exam.run.inject(operation("held-commit", key, () => exam.happens(allWait, OVERLAP_MS), isHeld))
      ).prove();
      gate.open();
      const areApplied = async () => (await exam.takeStock(), exam.traces.isApplied(events.at(-1) as ServiceEvent));
      await exam.happens(condition("the batch is applied", areApplied), exam.graceMs);
    }
    return undefined;
  },
});

/** Holds an event in one instance. `waiting` is how many instances then wait for a lock, without the other. */
type Holding = (exam: Examination, event: ServiceEvent) => Promise<AsyncDisposable & { miss?: Miss; waiting: number }>;

const inCommit =
  (point: LearnedPoint): Holding =>
  async (exam, event) =>
    Object.assign(await exam.holdInCommit([event], point), { waiting: 1 });

const before =
  (step: ServiceStep): Holding =>
  async (exam, event) =>
    Object.assign(await exam.holdAt(step, event), { waiting: 0 });

/** Kafka gives a key of a topic to one instance, so there the other gets another key, or this one on another topic. */
const acrossInstances = (where: string, hold: Holding, point?: LearnedPoint): Round => ({
  when: `when another instance took a key's later events while one was held ${where}`,
  async play(exam) {
    const { script, feed, traces, partitions, instances, db, run } = exam;
    if (instances.length === 1) return undefined;
    const first = Object.assign(await script.eventFor(point), { partitionIndex: 0 });
    const { key } = first;
    await using held = await hold(exam, first);
    if (held.miss) return held.miss;

    const later = await script.eventsFor(Array<string>(COPIES).fill(key));
    if (partitions > 1) later.push(await script.event());
    for (const event of later) {
      const isBehind = event.key === key && event.input === first.input;
      await feed.offer([Object.assign(event, { partitionIndex: isBehind ? 0 : partitions - 1 })]);
    }
    const haveMet = condition("the other instance waits for it, or has applied a later event", async () => {
      const blocked = await Promise.all(instances.map(({ role }) => db.blockedOf(role)));
      await exam.takeStock();
      return blocked.filter(Boolean).length > held.waiting || later.some((event) => traces.isApplied(event));
    });
    if (!(await exam.happens(haveMet, exam.graceMs))) {
      return { why: `the other instance kept away from a key while one was held ${where}`, isRuledOut: true };
    }
    await (await run.inject(operation("held-event", first.id, () => Promise.resolve(), haveMet))).prove();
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
  rounds: ({ lesson: { commitPoints, steps } }) => [
    ...(commitPoints.length > 0 ? commitPoints.map(inOneBatch) : [inOneBatch()]),
    secondJoins,
    ...commitPoints.map((point) =>
      acrossInstances(`in the commit of its ${describePoint(point)}`, inCommit(point), point),
    ),
    ...steps
      .filter(({ confirms }) => !confirms)
      .slice(0, 1)
      .map((step) => acrossInstances(`before its ${describeStep(step)}`, before(step))),
  ],
};
