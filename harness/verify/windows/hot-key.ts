import { operation } from "../../faults/operation.js";
import { condition } from "../../support/wait.js";
import { duration } from "../../support/words.js";
import type { Examination, Miss } from "../examination.js";
import { RAISE_PATIENCE } from "../sandbox.js";
import type { ServiceEvent } from "../script.js";
import { describeStep, type ServiceStep } from "../steps.js";
import type { LearnedPoint } from "../points.js";
import { describePoint, type Write } from "../writes.js";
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

/** Holds an event in one instance, and gives that one's role where Postgres shows it. */
type Holding = (exam: Examination, event: ServiceEvent) => Promise<AsyncDisposable & { miss?: Miss; role?: string }>;

const inCommit =
  (point: LearnedPoint): Holding =>
  async (exam, event) => {
    const gate = await exam.holdInCommit([event], point);
    return Object.assign(gate, { role: (await gate.held())[0]?.role });
  };

const before =
  (step: ServiceStep): Holding =>
  (exam, event) =>
    exam.holdAt(step, event);

/** Kafka gives a key of a topic to one instance, so there the other gets another key, or this one on another topic. */
async function sendLaterEvents({ script, feed, partitions }: Examination, { key, input }: ServiceEvent) {
  const later = await script.eventsFor(Array<string>(COPIES).fill(key));
  if (partitions > 1) later.push(await script.event());
  for (const event of later) {
    const isBehind = event.key === key && event.input === input;
    await feed.offer([Object.assign(event, { partitionIndex: isBehind ? 0 : partitions - 1 })]);
  }
  return later;
}

/** Each instance has half of a group's members, so any more than that are of both. */
async function areBothInDebt({ inputs, target }: Examination): Promise<boolean> {
  for (const input of inputs) {
    const inDebt = (await target.membersInDebt?.(input)) ?? 0;
    if (inDebt > 1 && inDebt > (await input.topic.members()) / 2) return true;
  }
  return false;
}

const acrossInstances = (where: string, hold: Holding, point?: LearnedPoint): Round => ({
  when: `when another instance took a key's later events while one was held ${where}`,
  async play(exam) {
    const { script, traces, instances, db, run, lesson, spec, graceMs } = exam;
    if (instances.length === 1) return undefined;
    const first = Object.assign(await script.eventFor(point), { partitionIndex: 0 });
    await using held = await hold(exam, first);
    if (held.miss) return held.miss;

    const others = instances.map(({ role }) => role).filter((role) => role !== held.role);
    const later: ServiceEvent[] = [];
    // An event that leaves its id nowhere shows only as more of what events leave.
    const usual = [...lesson.norms.values()].flat().map(({ name }) => name);
    const usualMarks = () => traces.marks.filter(({ name }) => usual.includes(name)).length;
    await traces.read();
    const [marksBefore, writesBefore] = [usualMarks(), traces.writes.length];
    const isApplied = (event: ServiceEvent) =>
      traces.isApplied(event) || (traces.dueSinks(event).length === 0 && usualMarks() > marksBefore);
    const isForLater = ({ table, about }: Write) =>
      about.length === 0 ? usual.includes(table) : later.some(({ id }) => about.includes(id));
    const hasWritten = () =>
      traces.writes.slice(writesBefore).some((write) => others.includes(write.role) && isForLater(write));
    const mustWrite = lesson.points.some(({ isEachTime }) => isEachTime);

    const haveMet = condition("the other instance waits for it, or has applied a later event", async () => {
      const blocked = await Promise.all(others.map((role) => db.blockedOf(role)));
      await exam.takeStock();
      return blocked.some(Boolean) || (later.some(isApplied) && (hasWritten() || !mustWrite));
    });
    // It may wait for a lock outside Postgres, or put an event by until its key's earlier ones are applied.
    const keepsAway = condition(
      `the other instance has been given a later event, and has left it unapplied for ${duration(graceMs)}`,
      async () => hasWritten() || areBothInDebt(exam),
    );
    const waves = Math.ceil(spec.patienceMs / graceMs);
    for (let wave = 0; wave < waves; wave++) {
      later.push(...(await sendLaterEvents(exam, first)));
      const proof = (await exam.happens(haveMet, graceMs)) ? haveMet : (await keepsAway.holds()) && keepsAway;
      if (!proof) continue;
      await (await run.inject(operation("held-event", first.id, () => Promise.resolve(), proof))).prove();
      return undefined;
    }
    const untaken = `the other instance was not seen to take any of ${later.length} later events in ${duration(waves * graceMs)}`;
    return { why: `${untaken}, while one was held ${where}. ${RAISE_PATIENCE}` };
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
