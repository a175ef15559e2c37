import { duration, someOf } from "../support/words.js";
import { Attribution } from "./attribution.js";
import type { Suspicion } from "./compare/differences.js";
import { conclude, type Damage } from "./conclusion.js";
import { awaitLateEffects, drain } from "./drain.js";
import { describeDropped } from "./dropped-events.js";
import type { Examination, Miss } from "./examination.js";
import { applyFirstEvent } from "./first-event.js";
import { doubtAboutEffects } from "./hidden-repeats.js";
import { compareWithUndisturbed } from "./replay.js";
import { RAISE_PATIENCE } from "./sandbox.js";
import type { Risk } from "./service-spec.js";
import type { Round, Window } from "./windows/window.js";

/** Lets the writes that follow an effect into the baseline. No verdict rests on it. */
const BASELINE_WATCH_MS = 400;

/** Each with new events. */
const TRIES_AT_RARE_PLACE = 3;

/** It counts only if the damage that ended the rounds is gone by the end. */
const CUT_SHORT: Miss = { why: `an event that seemed lost was applied after all. ${RAISE_PATIENCE}` };

/** What a window's history can't say about its damage. It words a failure, and decides none. */
export interface DamageNotes {
  damage: Damage[];
  roundOf(event: string | undefined): Round | undefined;
  /** The events that left some of their rows. */
  halfDone: string[];
  abandoned?: string;
  mayHavePutBy?: boolean;
}

/** Until the user's query shows damage, or a round has timed out. A round that placed its fault has no miss. */
async function play(rounds: Round[], exam: Examination, attribution: Attribution): Promise<(Miss | undefined)[]> {
  const misses = [];
  for (const round of rounds) {
    if (exam.isConvicted || exam.abandoned) return [...misses, CUT_SHORT];
    let miss = await round.play(exam);
    for (let tries = 1; miss?.isRare && tries < TRIES_AT_RARE_PLACE; tries++) {
      await drain(exam);
      miss = await round.play(exam);
    }
    if (!round.onlyPrepares) misses.push(miss);
    await drain(exam);
    const isLast = round === rounds.at(-1) || (miss !== undefined && !miss.isRare);
    if (isLast) await awaitLateEffects(exam);
    attribution.note(round);
    if (isLast) break;
  }
  return misses;
}

/** One round that placed no fault is enough, whatever the others showed. It gives what `--accept` then takes. */
export function whyUnknown(
  window: string,
  misses: readonly (Miss | undefined)[],
  accepted: readonly Risk[] = [],
): { why: string; risk: string } | undefined {
  const usual = misses.find((miss) => miss && !miss.isRare);
  if (usual ?? !misses.includes(undefined)) {
    return { why: (usual ?? misses[0])?.why ?? "none of its steps could be stopped", risk: window };
  }
  const rare = misses.find(Boolean);
  if (!rare || accepted.includes("rare-steps")) return undefined;
  return { why: `${rare.why}. The undisturbed run came there only once`, risk: "rare-steps" };
}

function refuseIfInDoubt({ excusesErrorLogs }: Window, { run, spec }: Examination, doubts: readonly Suspicion[]): void {
  const isAccepted = ({ name }: Suspicion) => spec.acceptedTables?.some((table) => `${name}.`.startsWith(`${table}.`));
  const open = doubts.filter((doubt) => !isAccepted(doubt));
  const doubt = open.find(({ mayBeErrorLog }) => !(excusesErrorLogs && mayBeErrorLog));
  if (doubt) {
    const name = doubt.name.includes(" ") ? `"${doubt.name}"` : doubt.name;
    throw new Error(`${doubt.description}\nIf that is only bookkeeping, add --ignore ${name}.`);
  }
  for (const name of new Set(open.map((each) => each.name))) {
    run.claim(`what it added to ${name} names no event, and was taken for a log of errors`, true);
  }
}

function refuseIfDropping({ run, spec, lesson: { dropped } }: Examination): void {
  if (dropped.length === 0) return;
  if (!spec.acceptedRisks?.includes("dropped-events")) {
    throw new Error(
      `${describeDropped(dropped)}, so the loss of such an event can't be seen\nIf each event must take effect, check that it tells events apart by their id and understands the payload (--payload). If it is right to drop them, add --accept dropped-events.`,
    );
  }
  run.claim(describeDropped(dropped), true);
}

function refuseIfParked(exam: Examination): void {
  const isRetryTable = (table?: string) => table !== undefined && !exam.spec.ignored?.includes(table);
  const parked = exam.missing.filter((event) => isRetryTable(exam.traces.parkedIn(event)));
  const [first] = parked;
  if (!first || parked.length < exam.missing.length || exam.traces.effects?.hasSurplus) return;
  const table = exam.traces.parkedIn(first) ?? "";
  throw new Error(
    `${someOf(parked.map(({ id }) => id))} went to ${table} and was not applied from there in ${duration(2 * exam.spec.patienceMs)}\nIf that is its dead-letter table, add --dead-letter-table ${table}. If it tries again later, raise --patience.`,
  );
}

/** What a pass should say besides. */
function report({ run, traces, instances, spec }: Examination): void {
  if (traces.deadLetters.size > 0) run.claim(`${someOf([...traces.deadLetters])} ended among its dead letters`, true);
  if (traces.messages.length > new Set(traces.messages.map(({ text }) => text)).size) {
    run.claim("it published a message more than once, which its readers must allow for", true);
  }
  for (const { log } of instances.slice(0, 1)) if (log.flood) run.claim(`it ${log.flood}`, true);
  if (spec.keepsOrder && traces.events.slice(1).some((event) => traces.dueSinks(event).length === 0)) {
    run.claim("nothing that it leaves names its event, so order shows only in the final rows", true);
  }
}

/**
 * Shows that the service works, plays the window's rounds, and records what is left. Where there is no damage and
 * that shows nothing, it throws, so the history itself is inconclusive.
 */
export async function playWindow(window: Window, exam: Examination): Promise<DamageNotes> {
  const { run, spec, traces, script, lesson } = exam;
  const attribution = new Attribution(exam);
  await applyFirstEvent(exam, await script.event());
  await exam.feed.offer((await script.burst()).all);
  await drain(exam, { watchMs: BASELINE_WATCH_MS });
  exam.baseline = { events: exam.dueEvents.slice(1).map(({ id }) => id), writes: traces.writes };
  attribution.note(undefined);
  if (traces.deadLetters.size > 0) throw exam.failure("it took good events for dead letters, with no fault");

  const misses = await play(window.rounds(exam), exam, attribution);
  await run.probe("after");
  await exam.stopInstances();
  await traces.read({ wholly: true });
  refuseIfParked(exam);

  const withRows = spec.effects === undefined || window.comparesTables === true;
  const hasOutputs = [...[...lesson.norms.values()].flat(), ...traces.marks].some(({ kind }) => kind !== "table");
  const { differences = [], doubts = [] } =
    !exam.isConvicted && (withRows || hasOutputs) ? await compareWithUndisturbed(exam, { withRows }) : {};
  const damage = differences.map((difference) => attribution.damageOf(difference));
  await conclude(exam, damage);

  if (!exam.isConvicted && damage.length === 0) {
    refuseIfDropping(exam);
    refuseIfInDoubt(window, exam, doubts);
    const hidden = spec.effects === undefined ? undefined : await doubtAboutEffects(exam, spec.effects);
    if (hidden) throw new Error(hidden);
    const unknown = whyUnknown(window.name, misses, spec.acceptedRisks);
    if (unknown) {
      throw exam.failure(`never entered this window: ${unknown.why}\nTo take its risk, add --accept ${unknown.risk}.`);
    }
    for (const miss of misses) if (miss) run.claim(miss.why, true);
    report(exam);
  }
  const halfDone = exam.missing.filter((event) => traces.hasRow(event));
  const { abandoned, mayHavePutBy } = exam;
  return {
    damage,
    roundOf: (event) => attribution.roundOf(event),
    halfDone: halfDone.map(({ id }) => id),
    abandoned,
    mayHavePutBy,
  };
}
