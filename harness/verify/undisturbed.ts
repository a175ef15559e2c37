import { condition } from "../support/wait.js";
import { takeSnapshot, type Snapshot } from "./compare/snapshot.js";
import type { Sending } from "./dropped-events.js";
import { applyFirstEvent } from "./first-event.js";
import type { Mark } from "./marks.js";
import { furnish, Sandbox, type SandboxOptions, type Taps, type Premises } from "./sandbox.js";
import type { ServiceEvent } from "./script.js";
import type { Journal } from "./steps.js";
import { Stillness } from "../support/stillness.js";
import type { Write } from "./writes.js";

/** Time for a service that works at once to finish one event before it gets the next. */
const TURN_MS = 300;
/** What it does later than this after its last sign of work, it does for no event. */
export const TRAILING_MS = 1000;
const SHORTEST_WATCH_MS = 2500;

/** What a run has left behind. */
export interface Remains {
  snapshot: Snapshot;
  writes: Write[];
  marks: Mark[];
}

export interface UndisturbedRun extends Remains {
  startedInMs: number;
  journal: Journal;
  sendings: Sending[];
  /** When it had nothing left to do, by the clock and by its count of writes. */
  idleFrom: { atEpochMs: number; writes: number };
  tables: string[];
}

export async function remainsOf({ db, spec, traces }: Sandbox, { withRows = true } = {}): Promise<Remains> {
  const { writes, marks } = await traces.read({ wholly: true });
  return { snapshot: withRows ? await takeSnapshot(db, spec) : new Map<string, never>(), writes, marks };
}

/** One at a time, and never two of a key at once, so that no race can touch the result. */
export async function feedInTurn(
  sandbox: Sandbox,
  events: readonly ServiceEvent[],
  beforeEach?: (event: ServiceEvent) => Promise<void>,
): Promise<void> {
  const { feed, traces, db } = sandbox;
  const unfinished = new Map<string, ServiceEvent>();
  for (const event of events) {
    const earlier = unfinished.get(event.key);
    const isApplied = async () => earlier && (await sandbox.takeStock(), traces.isApplied(earlier));
    if (earlier) await sandbox.happens(condition(`${earlier.id} is applied`, isApplied), sandbox.graceMs);

    await beforeEach?.(event);
    const before = traces.marks.length;
    await sandbox.quoting(feed.deliver(() => Promise.resolve(event)));
    const isDone = async () => {
      await traces.read();
      const hasLeft = traces.dueSinks(event).length > 0 ? traces.isApplied(event) : traces.marks.length > before;
      return hasLeft && !(await db.isBusy());
    };
    if (await sandbox.happens(condition(`${event.id} has had its turn`, isDone), TURN_MS)) unfinished.delete(event.key);
    else unfinished.set(event.key, event);
  }
}

/** Until nothing has changed for a whole hold. */
async function watchIdle(sandbox: Sandbox): Promise<UndisturbedRun["idleFrom"]> {
  const { traces, spec } = sandbox;
  const stillness = new Stillness();
  let writes = 0;
  const isIdle = condition("the service has finished with no fault", async () => {
    const { owed } = await sandbox.takeStock();
    const quietMs = stillness.msAt(traces.progress);
    if (quietMs < TRAILING_MS) writes = traces.writes.length;
    const hasHadAll = owed === 0 || traces.events.every((event) => traces.isApplied(event));
    const isOver = hasHadAll && quietMs > Math.max(spec.holdMs, SHORTEST_WATCH_MS);
    return isOver && { atEpochMs: Date.now() - quietMs + TRAILING_MS, writes };
  });
  return sandbox.until(isIdle, spec.holdMs + spec.patienceMs);
}

async function takeJournal(taps: Taps): Promise<Journal> {
  const journal: Journal = [];
  for (const side of ["postgres", "broker", "effects"] as const) {
    // It throws if the tap may have missed a request.
    await taps[side].seen();
    journal.push(...(await taps[side].call("journal", {})).map((entry) => ({ ...entry, side })));
  }
  return journal;
}

/** Runs the service with no fault, and records all that it does. */
export async function runUndisturbed(
  premises: Premises,
  [first, ...rest]: readonly [ServiceEvent, ...ServiceEvent[]],
  { skipsSerials, ...options }: Omit<SandboxOptions, "name"> & { skipsSerials?: boolean },
  comparesTables: boolean,
): Promise<UndisturbedRun> {
  const sandbox = new Sandbox(await furnish(premises, { ...options, name: "undisturbed" }));
  // Both times, since the service may make its tables itself, or reserve its numbers when it starts.
  if (skipsSerials) await sandbox.db.skipSerialNumbers();
  const startedInMs = await applyFirstEvent(sandbox, first);
  if (skipsSerials) await sandbox.db.skipSerialNumbers();
  await takeJournal(sandbox.taps);
  const sendings: Sending[] = [];
  await feedInTurn(sandbox, rest, async (event) => {
    await sandbox.takeStock();
    sendings.push({ event, marks: sandbox.traces.marks, confirmed: new Set(sandbox.traces.confirmed) });
  });
  const idleFrom = await watchIdle(sandbox);
  const journal = await takeJournal(sandbox.taps);
  await sandbox.stopInstances();
  const tables = (await sandbox.db.tables()).flatMap(({ name, columns }) => [
    name,
    ...columns.map((each) => `${name}.${each}`),
  ]);
  return {
    ...(await remainsOf(sandbox, { withRows: comparesTables })),
    startedInMs,
    journal,
    sendings,
    idleFrom,
    tables,
  };
}
