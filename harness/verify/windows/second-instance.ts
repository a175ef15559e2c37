import { condition } from "../../support/wait.js";
import { duration } from "../../support/words.js";
import type { Examination } from "../examination.js";
import type { Instance } from "../instance.js";
import { RAISE_PATIENCE } from "../sandbox.js";
import type { Round } from "./window.js";

/** Enough to reach the other instance, whichever way the broker deals them out. */
export const COPIES = 4;
const PROBE_EVERY_MS = 250;

export const SECOND_INSTANCE_HINT =
  "Two copies of the command must be able to run at once; $BROKERPROOF_INSTANCE is 1 or 2, for files and the like.";

export const hasGivenUp = ({ exits }: Instance): boolean => exits.length >= 3;

/** Sends events until both instances are seen to write. That the broker counts two members would show less. */
async function startSecondInstance(exam: Examination): Promise<void> {
  const { lesson, traces, script, feed, spec } = exam;
  const second = await exam.startInstance();
  let sentAt = 0;
  const bothWork = condition("both instances work", async () => {
    if (lesson.points.length === 0) return (await exam.inputs[0]?.topic.members()) === 2;
    const writes = (await traces.read()).writes.filter(({ events }) => !exam.rowsNameEvents || events.length > 0);
    const since = writes.findIndex(({ role }) => role === second.role);
    if (since >= 0 && writes.slice(since).some(({ role }) => role !== second.role)) return true;
    if (performance.now() - sentAt < PROBE_EVERY_MS) return false;
    for (const index of [0, 1])
      await feed.offer([Object.assign(await script.event(), { partitionIndex: index % exam.partitions })]);
    sentAt = performance.now();
    return false;
  });
  const withinMs = spec.startMs + spec.patienceMs;
  const watched = condition(bothWork.what, async () => hasGivenUp(second) || bothWork.holds());
  if ((await exam.happens(watched, withinMs)) && !hasGivenUp(second)) return;
  const what = hasGivenUp(second)
    ? "keeps exiting"
    : `got no share of the work in ${duration(withinMs)}. ${RAISE_PATIENCE}`;
  throw exam.failure(`a second instance ${what}\n${SECOND_INSTANCE_HINT}`);
}

/** After it the service has two instances, unless the broker would give the second no work. */
export const secondJoins: Round = {
  when: "when a second instance joined",
  onlyPrepares: true,
  async play(exam) {
    const whyAlone = exam.spec.request ? undefined : await exam.target.whyOneAtATime?.(exam.run);
    if (whyAlone) exam.run.claim(`${whyAlone}, so one instance was given every event`, true);
    else await startSecondInstance(exam);
    return undefined;
  },
};
