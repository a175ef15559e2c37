import { condition } from "../support/wait.js";
import { compare, type Comparison } from "./compare/differences.js";
import type { Examination } from "./examination.js";
import { applyFirstEvent } from "./first-event.js";
import { furnish, Sandbox } from "./sandbox.js";
import type { ServiceEvent } from "./script.js";
import { Stillness } from "../support/stillness.js";
import { feedInTurn, remainsOf, TRAILING_MS } from "./undisturbed.js";

/** The events that should have taken effect. A dead letter needn't, nor a request that left no row and got no 2xx. */
export function eventsInEffect({ traces, feed, dueEvents }: Examination): ServiceEvent[] {
  return dueEvents.filter((event) =>
    traces.deadLetters.has(event.id) ? traces.isApplied(event) : feed.isAcknowledged(event) || traces.hasRow(event),
  );
}

/** They got fewer rows from the events that were sent together than there were events, and those name none. */
function batchTablesOf({ baseline, lesson }: Examination): string[] {
  const inserts = (table: string) =>
    baseline.writes.filter((write) => write.table === table && write.operation === "INSERT");
  return lesson.points
    .filter(({ operation, namesEvents, isEachTime }) => operation === "INSERT" && !namesEvents && isEachTime)
    .map(({ table }) => table)
    .filter((table) => inserts(table).length < baseline.events.length);
}

/**
 * Gives a new copy of the service the window's events, once each and in the order in which the window applied them, and
 * compares what the two have left. The window's own instances must be down.
 */
export async function compareWithUndisturbed(
  exam: Examination,
  { withRows }: { withRows: boolean },
): Promise<Comparison> {
  const { run, spec, target, lesson, partitions, traces } = exam;
  const found = await remainsOf(exam, { withRows });
  const events = eventsInEffect(exam);
  const [first, ...rest] = traces.inOrderApplied(events);
  if (!first) throw new Error("no event took effect");
  const sandbox = new Sandbox(
    await furnish({ run, spec, target }, { name: "undisturbed", partitions, norms: lesson.norms }),
  );
  await applyFirstEvent(sandbox, first);
  await feedInTurn(sandbox, rest);

  const batchTables = withRows ? batchTablesOf(exam) : [];
  // What a dead letter did outside Postgres before it failed can't be taken back.
  const isDead = (id: string) => traces.deadLetters.has(id) && !events.some((event) => event.id === id);
  const marks = found.marks.filter(({ event }) => !isDead(event));
  let comparison: Comparison = { differences: [], doubts: [] };
  const stillness = new Stillness();
  // It may still be on its way to the same state, or pass through that on its way to another.
  const hasSettled = condition("the undisturbed run has finished", async () => {
    const { owed, isBusy } = await sandbox.takeStock();
    const expected = await remainsOf(sandbox, { withRows });
    const quietMs = stillness.msAt(sandbox.traces.progress);
    comparison = compare({ found: { ...found, marks }, expected, events: traces.events, lesson, batchTables });
    const isSame = comparison.differences.length + comparison.doubts.length === 0;
    const hasApplied = events.every((event) => sandbox.traces.isApplied(event));
    const isPlain = isSame && hasApplied && exam.missing.length === 0 && !lesson.writesLate;
    return !isBusy && (hasApplied || owed === 0) && quietMs > (isPlain ? TRAILING_MS : spec.holdMs);
  });
  await sandbox.until(hasSettled, spec.holdMs + spec.patienceMs);
  await sandbox.stopInstances();
  return comparison;
}
