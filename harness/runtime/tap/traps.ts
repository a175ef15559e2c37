import type { FrameSide, Interception, JournalEntry, Sighting, Tally } from "./calls.js";
import type { Gist, Head } from "./framing.js";

const LONGEST_JOURNAL = 10_000;

const gistOf = ({ type, gist = { text: type } }: Head): Gist | null => gist;

/** Equal for equal gists, however they were written. */
export const gistKey = (gist: Gist | null): string =>
  JSON.stringify([gist?.text, gist?.follows, gist?.foundNothing, gist?.isTentative]);

const isOf = (type: string, wanted: string | string[] | undefined): boolean =>
  wanted === undefined || [wanted].flat().some((name) => type === name || type.startsWith(`${name} `));

/** An interception that has been asked for. */
export class Trap {
  readonly sighting: Sighting = {};
  /** Set by the connection that it caught. */
  undo: (() => void) | undefined;
  /** Likewise, for as long as it holds a frame. */
  holding: { cut(): void; loseReply(): void } | undefined;
  releasesBehind: string[] = [];
  private left: number;

  constructor(readonly interception: Interception) {
    this.left = interception.nth ?? 1;
  }

  /** True for one frame at most. */
  picks(of: FrameSide, head: Head): boolean {
    const { of: side, type, gist } = this.interception;
    if (this.left <= 0 || of !== side || !isOf(head.type, type)) return false;
    return (!gist || gistKey(gist) === gistKey(gistOf(head))) && --this.left === 0;
  }

  cut(): void {
    this.holding?.cut();
    this.release();
  }

  release(): void {
    const { undo } = this;
    [this.left, this.undo, this.releasesBehind] = [0, undefined, []];
    undo?.();
  }
}

/** What all of a tap's connections share. */
export class Traps {
  readonly all: Trap[] = [];
  // A type may be any word that a client sends, such as "constructor".
  private readonly counts = { request: new Map<string, number>(), reply: new Map<string, number>() };
  unframed: string | undefined;
  connections = 0;
  private journal: JournalEntry[] | undefined;

  get tally(): Tally {
    const { request, reply } = this.counts;
    return {
      seen: { request: Object.fromEntries(request), reply: Object.fromEntries(reply) },
      connections: this.connections,
      unframed: this.unframed,
    };
  }

  count(of: FrameSide, head: Head): void {
    this.counts[of].set(head.type, (this.counts[of].get(head.type) ?? 0) + 1);
    const gist = this.journal && of === "request" && this.journal.length < LONGEST_JOURNAL && gistOf(head);
    if (gist) this.journal?.push({ gist, atEpochMs: performance.timeOrigin + performance.now() });
  }

  takeJournal(): JournalEntry[] {
    return (this.journal ??= []).splice(0);
  }

  /** A frame goes to the first that picks it, and the later ones don't count it. */
  offer(of: FrameSide, head: Head): Trap | undefined {
    return this.all.find((trap) => trap.picks(of, head));
  }

  requestPassed(type: string): void {
    for (const trap of this.all) if (isOf(type, trap.releasesBehind)) setImmediate(() => trap.release());
  }
}
