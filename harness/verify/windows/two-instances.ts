import { condition } from "../../support/wait.js";
import { duration } from "../../support/words.js";
import type { Examination } from "../examination.js";
import { RAISE_PATIENCE } from "../sandbox.js";
import type { ServiceEvent } from "../script.js";
import type { LearnedPoint } from "../points.js";
import { describePoint } from "../writes.js";
import { repeat } from "./faults.js";
import { COPIES, secondJoins } from "./second-instance.js";
import { FIXES, type Round, type Window } from "./window.js";

const WHEN = "when two instances were given the same event at once";

const copiesOf = (event: ServiceEvent, { partitions }: Examination): ServiceEvent[] =>
  Array.from({ length: COPIES }, () => ({ ...event, partitionIndex: partitions - 1 }));

const raceAt = (point: LearnedPoint): Round => ({
  when: WHEN,
  async play(exam) {
    const event = Object.assign(await exam.script.eventFor(point), { partitionIndex: 0 });
    await using gate = await exam.holdInCommit([event], point);
    if (gate.miss) return gate.miss;

    const repeated = await repeat(exam, copiesOf(event, exam));
    if (exam.instances.length === 1) {
      await repeated.prove();
      return undefined;
    }
    const race = condition(
      `one instance waits to commit its ${describePoint(point)}, and the other waits too or has confirmed every copy of the stored event`,
      async () =>
        new Set((await gate.blocked()).map(({ role }) => role)).size > 1 ||
        ((await exam.feed.owed()) === 0 && (await exam.traces.read()).has(event)),
    );
    const { patienceMs } = exam.spec;
    const haveMet = await exam.happens(race, patienceMs);
    await repeated.prove(haveMet ? race : undefined);
    if (haveMet) return undefined;
    const keptOut = `the other instance kept out of the database for ${duration(patienceMs)} while one had the event`;
    return { why: `${keptOut}. ${RAISE_PATIENCE}` };
  },
});

const freeRace: Round = {
  when: WHEN,
  async play(exam) {
    const event = Object.assign(await exam.script.event(), { partitionIndex: 0 });
    await (await repeat(exam, [event, ...copiesOf(event, exam)])).prove();
    exam.run.claim("it writes nothing to Postgres, so neither instance was held while the other had the event", true);
    return undefined;
  },
};

export const twoInstances: Window = {
  name: "two-instances",
  shows: "Given the same event at the same time, two instances apply it once between them.",
  fixes: { duplicate: FIXES.uniqueKey },
  needsTwoPartitions: true,
  isForConsumers: true,
  rounds: ({ lesson: { commitPoints } }) => [
    secondJoins,
    ...(commitPoints.length > 0 ? commitPoints.map(raceAt) : [freeRace]),
  ],
};
