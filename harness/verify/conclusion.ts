import type { Difference } from "./compare/differences.js";
import { eventsInEffect } from "./replay.js";
import type { Examination } from "./examination.js";

/** A difference that has been put down to one event, if any could be. */
export type Damage = Omit<Difference, "events"> & { event?: string };

/** How many effects the history gets for an event, where a difference shows that it didn't have exactly one. */
const EFFECTS_OF_KIND = { missing: 0, duplicate: 2 };
const DIFFERENCES_KEPT = 20;

function effectCount(exam: Examination, damage: readonly Damage[], id: string, isInEffect: boolean): number {
  const { traces, spec } = exam;
  // What a service publishes is the history's log, so a message that is missing or has no row shows there.
  const own = damage.filter(({ event, sink }) => event === id && !(spec.request && sink.kind === "message"));
  const counted = traces.effects?.count(id) ?? Number(isInEffect);
  const kind = (["missing", "duplicate"] as const).find((each) => own.some((found) => found.kind === each));
  if (kind && counted === 1) return EFFECTS_OF_KIND[kind];
  return counted === 0 && traces.deadLetters.has(id) ? 1 : counted;
}

/** Puts into the history all that decides the window: the log, each event's effects, and what else differs. */
export async function conclude(exam: Examination, damage: readonly Damage[]): Promise<void> {
  const { run, traces, feed } = exam;
  for (const name of new Set(damage.map(({ sink }) => sink.name))) {
    run.claim(`${name} is as an undisturbed run leaves it`, false);
  }
  if (damage.length > 0) {
    const differences = damage.slice(0, DIFFERENCES_KEPT).map(({ description }) => description);
    run.record({ type: "probe", moment: "compared", state: { differences } });
  }
  const inEffect = new Set(eventsInEffect(exam));
  const effects = traces
    .inOrderApplied(traces.events)
    .flatMap((event) => Array<string>(effectCount(exam, damage, event.id, inEffect.has(event))).fill(event.id));
  run.conclude(
    await feed.finalLog(),
    [...effects, ...(traces.effects?.strangers ?? [])].map((event) => ({ event })),
  );
}
