import { condition } from "../../support/wait.js";
import { duration } from "../../support/words.js";
import type { Examination } from "../examination.js";
import { TopicFeed } from "../feeds/topic-feed.js";
import type { ServiceEvent } from "../script.js";
import { restart, store, unapplied } from "./faults.js";
import type { Window } from "./window.js";

/** No JSON, and too short for the length that its first bytes give in Avro or Protobuf. */
const RUBBISH = '{"cut short';

/** As an operator would: the group is moved past it, and the good events that it kept back are sent again. */
async function unblock(exam: Examination, events: ServiceEvent[]): Promise<void> {
  const { traces, feed, target } = exam;
  await exam.stopInstances();
  await exam.endSessions();
  const { owed } = await exam.takeStock();
  const keptBack = events.filter((event) => !traces.isAccountedFor(event));
  for (const input of exam.inputs)
    await exam.run.until(condition("the group is moved on", () => target.skipAll(input).then(() => true)));
  // Any more than that were confirmed, and are lost.
  await feed.offer(owed > 1 ? keptBack.slice(1 - owed) : []);
  await restart(exam);
}

export const malformed: Window = {
  name: "malformed",
  shows: "A malformed event in a batch costs none of the good ones around it.",
  fixes: {
    missing: "It gives up a whole batch for one bad event. Parse each event by itself, and put only the bad one aside.",
  },
  isForConsumers: true,
  excusesErrorLogs: true,
  rounds: ({ spec: { inputs } }) =>
    inputs.map((input) => ({
      when: "around a malformed event",
      async play(exam) {
        const { script, spec, run, target } = exam;
        await exam.happens(exam.owesNothing, exam.graceMs);
        const good = await script.eventsFor(
          [1, 2, 3, 4].map(() => script.newKey()),
          input,
        );
        const rubbish = TopicFeed.rubbish(good[0] as ServiceEvent, RUBBISH);
        await (await store(exam, "malformed-event", input.variable, good.toSpliced(2, 0, rubbish))).prove();

        const waitMs = spec.failsOnStall ? spec.patienceMs : 2 * exam.graceMs;
        const isPast = async () =>
          (await exam.owesNothing.holds()) ||
          (target.redeliversInOrder === true && (await unapplied(exam, good)) === 0);
        if (await exam.happens(condition("it has got past it", isPast), waitMs)) return undefined;
        if ((await unapplied(exam, good)) === 0)
          run.claim("it goes on past a malformed event, but never confirms it", true);
        else if (spec.failsOnStall) run.claim(`it gets past a malformed event within ${duration(waitMs)}`, false);
        else
          run.claim(
            `it stalled on a malformed event for ${duration(waitMs)}, which fails only with --fail-on-stall`,
            true,
          );
        await unblock(exam, good);
        return undefined;
      },
    })),
};
