// What several windows do to the service.
import { operation } from "../../faults/operation.js";
import type { ActiveFault } from "../../runner/active-fault.js";
import { condition, type Condition } from "../../support/wait.js";
import type { Examination } from "../examination.js";
import { TopicFeed } from "../feeds/topic-feed.js";
import type { HeldStep } from "../held-step.js";
import type { ServiceEvent } from "../script.js";
import { FIXES, type Round } from "./window.js";

/** Pulsar's plain acknowledgement and Kafka's `acks=0` get no answer. */
const BROKER_ANSWERS_MS = 1000;

/**
 * That its connections close shows that the end reached the service itself, and not only a wrapper, and that no
 * statement of its own is left to commit later.
 */
export const hasEnded = ({ first, db }: Examination, how: string): Condition =>
  condition(`${first.name} ${how}, and its database connections closed`, async () => {
    if ((await db.connectionsOf(first.role)) === 0) return true;
    throw new Error("something outlived the command: the service must not run in a container or as a daemon");
  });

/** SIGKILL to the first instance and all that it started. A request that the tap still holds dies with it. */
export async function crash(exam: Examination, where: string, evidence?: Condition, held?: HeldStep): Promise<void> {
  const { run, first } = exam;
  const kill = () => first.kill().then(() => held?.cut());
  const fault = await run.inject({
    ...operation("consumer-crash", `${first.name} ${where}`, kill, hasEnded(exam, "died by SIGKILL")),
    landsWithinMs: 20_000,
  });
  await fault.prove(evidence);
  await fault.heal();
}

export async function restart(exam: Examination): Promise<void> {
  await exam.endSessions();
  exam.first.start();
}

/** Lets the step reach its server, and keeps the answer from the service. Its connection stays open. */
export async function withholdReply(exam: Examination, held: HeldStep): Promise<void> {
  const fault = await exam.run.inject(operation("lost-reply", held.name, () => held.loseReply(), held.isDelivered));
  const isDiscarded = held.isAnswered(", and the tap has discarded that");
  const isAnswered = held.step.side !== "broker" || (await exam.happens(isDiscarded, BROKER_ANSWERS_MS));
  await fault.prove(isAnswered ? isDiscarded : undefined);
  await fault.heal();
}

/** For a service that is held before it has finished its events. */
export async function noteEarlyConfirming(exam: Examination, round: Round, unfinished: number): Promise<void> {
  if ((await exam.feed.owed()) >= unfinished) return;
  round.cause = exam.spec.request
    ? `It answers before it has finished. ${FIXES.answerLast}`
    : `It confirms an event before it commits. ${FIXES.confirmLast}`;
}

export async function unapplied({ traces }: Examination, events: readonly ServiceEvent[]): Promise<number> {
  await traces.read();
  return events.filter((event) => !traces.isApplied(event)).length;
}

/** Sends what isn't a new event, and proves that the broker stored it. */
export async function store(
  exam: Examination,
  name: string,
  target: string,
  events: ServiceEvent[],
): Promise<ActiveFault> {
  const { feed } = exam;
  if (!(feed instanceof TopicFeed)) throw new Error("only a consumer has topics to store in");
  const wanted = (await feed.storedCount()) + events.length;
  const isStored = condition("the broker has stored each one", async () => (await feed.storedCount()) >= wanted);
  return exam.run.inject(operation(name, target, () => feed.offer(events), isStored));
}

export const repeat = (exam: Examination, events: ServiceEvent[]): Promise<ActiveFault> =>
  store(exam, "repeat", [...new Set(events.map(({ id }) => id))].join(", "), events);
