import type { Examination, Miss } from "../examination.js";
import { describeStep, type ServiceStep } from "../steps.js";

/** One placing of a fault. The service is drained after each. */
export interface Round {
  /** Completes "a duplicate effect …". */
  when: string;
  /** It only sets the stage, so it doesn't count as having entered the window. */
  onlyPrepares?: boolean;
  /** What its play saw that would explain a missing event, with the fix. */
  cause?: string;
  play(exam: Examination): Promise<Miss | undefined>;
}

/** A moment at which a service can go wrong, and a way to put it there from outside. */
export interface Window {
  name: string;
  shows: string;
  /** The usual fix where nothing tells the cause, by what went wrong. */
  fixes: { duplicate?: string; missing?: string };
  needsTwoPartitions?: boolean;
  /** It is about what a broker delivers, so it doesn't apply to a service that takes requests. */
  isForConsumers?: boolean;
  /** Also where the user gives a query, which can't show a wrong value. */
  comparesTables?: boolean;
  /** Where no undisturbed event leaves anything, it may add rows, calls and messages that name no event. */
  excusesErrorLogs?: boolean;
  /** Its rounds may find that the service has nothing for them to break, and say so. */
  mayInjectNothing?: boolean;
  rounds(exam: Examination): Round[];
}

type Held = Awaited<ReturnType<Examination["holdAt"]>>;

/** A round for each step, which `play` gets with the service held just before that. */
export const atEach = (
  steps: readonly ServiceStep[],
  when: (step: string) => string,
  play: (exam: Examination, held: Held, round: Round) => Promise<unknown>,
): Round[] =>
  steps.map((step) => ({
    when: when(`its ${describeStep(step)}`),
    async play(exam) {
      await using held = await exam.holdAt(step);
      if (!held.miss) await play(exam, held, this);
      return held.miss;
    },
  }));

export const FIXES = {
  inbox:
    "Insert the event id into a table with a unique key, in the same transaction as the change, and skip the change when the id is already there.",
  confirmLast:
    "Acknowledge an event, or commit its offset, only after its transaction has committed. Turn off auto-commit and auto-ack, and never confirm past an event that is still in hand.",
  answerLast: "Answer with 2xx only after the transaction has committed.",
  oneTransaction:
    "It left an event half done. Write the inbox row and the change in one transaction, on one connection.",
  uniqueKey:
    "A SELECT before the write can't see another instance's open transaction. Let a unique key decide: INSERT … ON CONFLICT DO NOTHING, and make the change only if a row was inserted.",
  keepFailed:
    "Don't confirm an event whose write failed, nor any offset after it: retry it, hand it back, or exit. A handler that catches the error and goes on loses the event.",
};
