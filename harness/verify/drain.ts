import { condition } from "../support/wait.js";
import { counted, duration } from "../support/words.js";
import type { Examination } from "./examination.js";
import { RAISE_PATIENCE } from "./sandbox.js";
import type { ServiceEvent } from "./script.js";
import { Stillness } from "../support/stillness.js";

const LONGEST_DRAIN_MS = 1_800_000;
/** A table of retries is often read only once a minute. */
const PARKED_PATIENCES = 2;

interface DrainOptions {
  /** The service must have confirmed everything, and emptied any table of retries. */
  isThorough?: boolean;
  /** Unless there is damage, it lasts at least this long. */
  watchMs?: number;
}

async function sendClosingEvents(exam: Examination): Promise<ServiceEvent[]> {
  const closing = [];
  for (const input of exam.spec.inputs) {
    for (let partitionIndex = 0; partitionIndex < exam.partitions; partitionIndex++) {
      const make = async () => Object.assign(await exam.script.event(undefined, input), { partitionIndex });
      closing.push(await exam.quoting(exam.feed.deliver(make)));
    }
  }
  return closing;
}

/**
 * Sends a closing event to each partition, and waits until the service has applied them, has had all before them and
 * has left Postgres idle. Throws if the service stops with work still to do.
 */
export async function drain(exam: Examination, { isThorough = false, watchMs = 0 }: DrainOptions = {}): Promise<void> {
  const { target, spec, traces, feed, givenUp } = exam;
  const closing = await sendClosingEvents(exam);
  const watchedUntil = performance.now() + watchMs;
  const stillness = new Stillness();
  let hurriedAt = 0;
  let start = { state: "", at: 0 };
  let closedAt: number | undefined;
  let freeAt = performance.now();

  /** Patience begins when it could be up. A start that follows another with no progress between earns no more time. */
  function upBy(state: string): number {
    const at = Math.max(...exam.instances.map(({ startedAt }) => startedAt));
    if (at > start.at && state !== start.state) start = { state, at };
    return closedAt !== undefined && closedAt > start.at ? 0 : start.at + spec.startMs;
  }

  async function look(): Promise<true | Error | undefined> {
    const { owed, isBusy } = await exam.takeStock();
    // One that was applied may wait for a retry too, which could apply it again.
    const isAwaited = (event: ServiceEvent) => (traces.parkedIn(event) ? isThorough : !traces.isAccountedFor(event));
    const missing = exam.dueEvents.filter((event) => !givenUp.has(event) && isAwaited(event));

    const now = performance.now();
    const state = [owed, traces.progress].join();
    const quietMs = stillness.msAt(state);
    if (quietMs === 0) hurriedAt = now;
    const hasClosed = closing.every((event) => traces.isAccountedFor(event));
    if (hasClosed) closedAt ??= now;
    if (!isBusy) freeAt = now;
    const idleMs = Math.min(quietMs, now - upBy(state));
    const isWatched = now >= watchedUntil || exam.isConvicted;
    const hasReadAll = target.redeliversInOrder === true && !spec.request && hasClosed;
    // Some consumers commit the last offset and not the next, and some keep their offsets elsewhere.
    const isUsualLag = owed <= closing.length || owed >= feed.acknowledged.length;
    const hasHadAll = owed === 0 || (hasReadAll && (!isThorough || (isUsualLag && idleMs >= spec.holdMs)));

    if (hasHadAll && !isBusy) {
      if (missing.length === 0) return isWatched || undefined;
      // A row about a missing event may be work that the service has put by for later.
      exam.mayHavePutBy = !hasClosed || missing.some((event) => traces.has(event));
      const isParked = missing.some((event) => traces.parkedIn(event));
      const waitMs = isParked ? PARKED_PATIENCES * spec.patienceMs : exam.mayHavePutBy ? spec.patienceMs : spec.holdMs;
      if (idleMs < waitMs) return undefined;
      for (const event of missing) givenUp.add(event);
      return true;
    }
    // A statement that is caught running, such as a poll, may have only just begun.
    if (idleMs >= spec.patienceMs && !(hasHadAll && now - freeAt < spec.patienceMs)) {
      if (hasReadAll && missing.length === 0 && !isBusy) return isWatched || undefined;
      for (const input of hasClosed ? exam.inputs : []) exam.abandoned ??= await target.whyAbandoned?.(input);
      if (exam.abandoned && (missing.length > 0 || exam.isConvicted)) {
        for (const event of missing) givenUp.add(event);
        return true;
      }
      const owing = isBusy ? "a transaction still open" : `${counted(owed, "event")} ${feed.debt}`;
      const stuck = `the service did nothing for ${duration(spec.patienceMs)} with ${owing}`;
      const slowStart = idleMs < quietMs ? " If it is slow to start again, raise --start-timeout." : "";
      return exam.failure(`${stuck}. ${exam.abandoned ?? RAISE_PATIENCE + slowStart}`);
    }
    if (owed > 0 && now - hurriedAt >= (feed.hurriesAfterMs ?? Infinity) && idleMs < spec.patienceMs / 2) {
      // Ever more seldom, since it may disturb a service that is only slow.
      hurriedAt = now + quietMs;
      await feed.hurry();
    }
    return undefined;
  }

  const outcome = await exam.until(condition("the service has finished", look), LONGEST_DRAIN_MS);
  if (outcome instanceof Error) throw outcome;
}

/**
 * For after a drain, when the service has had every repeat but may not have applied it yet. One that it has queued
 * comes before a further closing event, and one that waits for a timer comes within the hold.
 */
export async function awaitLateEffects(exam: Examination): Promise<void> {
  if (!exam.isConvicted && !exam.abandoned) await drain(exam, { isThorough: true, watchMs: exam.spec.holdMs });
}
