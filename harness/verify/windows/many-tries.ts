import { condition } from "../../support/wait.js";
import { counted } from "../../support/words.js";
import type { Examination } from "../examination.js";
import type { ServiceEvent } from "../script.js";
import { Stillness } from "../../support/stillness.js";

/** Half again as many as Spring Kafka's ten. */
export const MANY_TRIES = 15;

/** Until the event has been refused that often, or the service tries it no more. */
export async function outlast(
  exam: Examination,
  event: ServiceEvent,
  times: number,
  refusals: () => Promise<number> | number,
): Promise<void> {
  const { traces, spec, run } = exam;
  const stillness = new Stillness();
  const isOver = condition("it has stopped trying", async () => {
    const count = await refusals();
    const quietMs = stillness.msAt(count);
    if (count >= times) return true;
    const { owed } = await exam.takeStock();
    const isElsewhere = traces.deadLetters.has(event.id) || traces.parkedIn(event) !== undefined;
    return count > 0 && owed === 0 && (isElsewhere || !exam.dueEvents.includes(event) || quietMs > spec.holdMs);
  });
  if (await exam.happens(exam.hurrying(isOver), spec.patienceMs)) return;
  run.claim(
    `it tried only ${counted(await refusals(), "time")} within --patience, so no higher limit on its tries was tested`,
    true,
  );
}

export const gaveUpAfter = (count: number): string =>
  `It gave the event up after ${counted(count, "attempt")}. Retry without a limit, or put it in a dead-letter table or topic and name that. Spring Kafka's default error handler drops an event after ten.`;
