import type { AnomalyName } from "../history/anomalies.js";
import type { CaseResult } from "../runner/result.js";
import { abridge, someOf } from "../support/words.js";
import type { Damage } from "./conclusion.js";
import type { DamageNotes } from "./story.js";
import { FIXES, type Window } from "./windows/window.js";

const OUTBOX =
  "Write the message to an outbox table in the same transaction as the row. Publish it from there, and mark or delete it only once the broker has acknowledged it. A relay that only remembers its highest id skips the rows that commit late.";
const FIXES_OF_OUTPUTS = {
  message: { missing: OUTBOX, duplicate: `It published what it never committed. ${OUTBOX}` },
  call: {
    missing: "Make the call before the event counts as done, and treat any answer but 2xx as a failure to try again.",
    duplicate: "Send an Idempotency-Key header that is made from the event's id. A rollback doesn't take a call back.",
  },
};
const FIXES_OF_ANOMALIES: Partial<Record<AnomalyName, string>> = {
  "phantom-effect":
    "The --effects query gives ids that were never sent. Store the id that the payload carries, unchanged.",
  "reordered-effect":
    "Apply a key's events one at a time and in the order received, in one instance, and hold later ones back while an earlier one has failed.",
};
const LOST_UPDATE =
  "It seems to read a value and write it back. Let Postgres do the sum (SET n = n + $1), or lock the row first (SELECT … FOR UPDATE).";
const UNPROVOKED = "It drops events by itself. Check that it tells events apart by their id, and not by their key.";
const PUT_BY_HINT = "If it keeps such events for a later try, raise --patience above that wait.";
const DIFFERENCES_SHOWN = 3;

/** From what was seen of the cause, and only then from the window. */
function fixFor(kind: Damage["kind"], event: string | undefined, window: Window, notes: DamageNotes): string {
  const round = notes.roundOf(event);
  const own = notes.damage.filter((each) => each.event === event && each.kind === kind).map(({ sink }) => sink.kind);
  const output = own.includes("table") ? undefined : own.find((each) => each !== "table");
  if (kind === "changed") return LOST_UPDATE;
  if (output === "call" && kind === "missing" && round?.cause) return round.cause;
  if (output) return FIXES_OF_OUTPUTS[output][kind];
  if (kind === "duplicate") return window.fixes.duplicate ?? FIXES.inbox;
  if (notes.abandoned) return notes.abandoned;
  if (event !== undefined && notes.halfDone.includes(event)) return FIXES.oneTransaction;
  return round ? (round.cause ?? window.fixes.missing ?? FIXES.confirmLast) : UNPROVOKED;
}

const KIND_OF: Partial<Record<AnomalyName, Damage["kind"]>> = {
  "missing-effect": "missing",
  "lost-event": "missing",
  "duplicate-effect": "duplicate",
};

/** Words a failure for the service's author: what, at which step, and the usual fix. */
export function reasonFor(
  result: CaseResult,
  found: AnomalyName[],
  window: Window,
  notes: DamageNotes,
): string | undefined {
  const { damage } = notes;
  const idsOf = (name: AnomalyName) => result.anomalies[name] ?? [];
  const causes = [
    ...damage.slice(0, 1),
    ...found.flatMap((name) =>
      KIND_OF[name] && damage.length === 0 ? [{ kind: KIND_OF[name], event: idsOf(name)[0] }] : [],
    ),
  ];
  const headline = found.map((name) => `${name} (${abridge(someOf(idsOf(name)))})`).join(" and ");
  const [first] = damage;
  if (!headline && !first) return undefined;
  const event = causes[0] ? causes[0].event : found.flatMap(idsOf)[0];
  const what = headline || `a wrong result in ${first?.sink.name ?? ""}${event ? ` (${event})` : ""}`;
  const when = notes.roundOf(event)?.when ?? (event === undefined ? "in this window" : "before any fault");
  const fixes = [
    ...causes.map((cause) => fixFor(cause.kind, cause.event, window, notes)),
    ...found.flatMap((name) => FIXES_OF_ANOMALIES[name] ?? []),
  ];
  const isMissing = causes.some(({ kind }) => kind === "missing");
  return [
    `${what} ${when}`,
    ...damage.slice(0, DIFFERENCES_SHOWN).map(({ description }) => description),
    ...[...new Set(fixes)].map((fix) => `Usual fix: ${fix}`),
    ...(notes.mayHavePutBy && isMissing ? [PUT_BY_HINT] : []),
    ...(first?.sink.kind === "table" ? ["If a table or column is only bookkeeping, leave it out with --ignore."] : []),
  ].join("\n");
}
