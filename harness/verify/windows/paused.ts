import { condition } from "../../support/wait.js";
import { duration } from "../../support/words.js";
import type { Examination, Miss } from "../examination.js";
import { RAISE_PATIENCE } from "../sandbox.js";
import type { ServiceEvent } from "../script.js";
import { describeStep, type ServiceStep } from "../steps.js";
import { repeat } from "./faults.js";
import { COPIES, hasGivenUp, SECOND_INSTANCE_HINT } from "./second-instance.js";
import { FIXES, type Window } from "./window.js";

/** Some consumers never take what another has pending. That is waited for only once. */
interface Habits {
  leavesPending?: boolean;
}

async function awaitTakeover(exam: Examination, event: ServiceEvent, habits: Habits) {
  const { spec, traces, feed, db, target } = exam;
  const second = exam.instances[1] ?? (await exam.startInstance());
  second.start();
  const next = await exam.script.event(event.key);
  await feed.offer([next]);
  // The frozen instance's own request stays open, and so does an entry that nobody claims.
  let leftOwing = spec.request ? 1 : 0;
  const isBlocked = async () => (await db.blockedOf(second.role)) > 0;
  const isUp = async () => (await traces.read()).has(next) || traces.confirmed.has(next.id);
  const takeover = condition(
    `${second.name} has dealt with ${spec.request ? next.id : event.id}, or waits for the frozen transaction`,
    async () => {
      const owed = await exam.noteConfirmed();
      return (
        (await isBlocked()) ||
        ((await isUp()) && (owed <= leftOwing || (target.redeliversInOrder === true && traces.isApplied(next))))
      );
    },
  );
  const orGivesUp = (holds: () => unknown) => condition(takeover.what, () => hasGivenUp(second) || holds());
  const withinMs = spec.startMs + spec.patienceMs;
  if (
    !(await exam.happens(
      orGivesUp(async () => (await takeover.holds()) || isUp()),
      withinMs,
    ))
  )
    return undefined;
  const ended = orGivesUp(() => takeover.holds());
  if (!(await exam.happens(ended, habits.leavesPending ? 0 : exam.graceMs)) && !spec.request) {
    // A producer's retry still brings it the event.
    [habits.leavesPending, leftOwing] = [true, 1];
    await (await repeat(exam, Array<ServiceEvent>(COPIES).fill(event))).prove();
  }
  const tookOver = await exam.happens(ended, withinMs);
  if (hasGivenUp(second)) throw exam.failure(`a second instance keeps exiting\n${SECOND_INSTANCE_HINT}`);
  // What was stored for later is taken over by a poll.
  const hasPolled = async () => (await isBlocked()) || (await traces.read()).isApplied(next);
  if (tookOver && exam.lesson.polls.length > 0) await exam.happens(condition("it has polled", hasPolled), spec.holdMs);
  return tookOver ? takeover : undefined;
}

async function freezeAt(step: ServiceStep, exam: Examination, habits: Habits): Promise<Miss | undefined> {
  const { run, first } = exam;
  const [, earlier] = exam.instances;
  if (earlier) {
    await earlier.kill();
    await exam.endSessions();
  }
  await using held = await exam.holdAt(step, await exam.script.event());
  if (held.miss) return held.miss;

  await using frozen = await run.inject({
    name: "consumer-pause",
    target: `${first.name} before its ${held.name}`,
    inject: () => first.pause(),
    landed: condition(`${first.name} is frozen`, () => first.isPaused()),
    heal: () => first.resume(),
  });
  await exam.endSessions();
  const proof = await awaitTakeover(exam, held.events[0] as ServiceEvent, habits);
  await frozen.prove(proof);
  return proof
    ? undefined
    : {
        why: `a second instance did not take the event over in ${duration(exam.spec.startMs + exam.spec.patienceMs)}. ${RAISE_PATIENCE}`,
      };
}

export const paused: Window = {
  name: "paused",
  shows: "Frozen at each step past its session, it wakes and does not apply what another instance took over.",
  fixes: { duplicate: FIXES.uniqueKey, missing: FIXES.confirmLast },
  rounds({ lesson }) {
    const habits: Habits = {};
    return lesson.steps
      .filter(({ confirms }) => !confirms)
      .map((step) => ({
        when: `after it was frozen before its ${describeStep(step)} and another instance took over`,
        play: (exam) => freezeAt(step, exam, habits),
      }));
  },
};
