import type { Difference } from "./compare/differences.js";
import type { Damage } from "./conclusion.js";
import type { Examination } from "./examination.js";
import { countMarks, NAMELESS, sinksOf, type Mark } from "./marks.js";
import type { Round } from "./windows/window.js";

/** Which round did what. It words a failure, and decides none. A round that is undefined is the time before any fault. */
export class Attribution {
  private readonly sentIn = new Map<string, Round | undefined>();
  /** In the order in which they first looked wrong. */
  private readonly oddSince = new Map<string, Round | undefined>();
  private before = { marks: [] as Mark[], events: 0 };

  constructor(private readonly exam: Examination) {}

  /** For when a round has been drained. */
  note(round: Round | undefined): void {
    const { traces, dueEvents, lesson } = this.exam;
    const suspect = (event: string) => this.oddSince.has(event) || this.oddSince.set(event, round);
    for (const { id } of traces.events) if (!this.sentIn.has(id)) this.sentIn.set(id, round);
    for (const event of dueEvents) if (traces.isOdd(event)) suspect(event.id);
    for (const stranger of traces.effects?.strangers ?? []) suspect(stranger);

    const events = dueEvents.length - 1;
    const namelessIn = (marks: Mark[], name: string) => countMarks(marks, NAMELESS, { kind: "table", name });
    const isUneven = ({ name }: { name: string }) =>
      (namelessIn(traces.marks, name) - namelessIn(this.before.marks, name)) % (events - this.before.events) !== 0;
    const even = sinksOf(traces.marks).filter(({ name }) =>
      lesson.points.every((point) => point.table !== name || point.isEachTime),
    );
    if (round && even.some(isUneven)) suspect(NAMELESS);
    this.before = { marks: traces.marks, events };
  }

  roundOf(event: string = NAMELESS): Round | undefined {
    if (this.oddSince.has(event)) return this.oddSince.get(event);
    return this.sentIn.get(event);
  }

  /** Of the events that a difference may be about, one that looked wrong, or else one that met a fault. */
  damageOf({ events, ...difference }: Difference): Damage {
    const candidates = events.length > 0 ? events : [...this.sentIn.keys()];
    const unevenRound = this.oddSince.get(NAMELESS);
    const event =
      [...this.oddSince.keys()].find((odd) => candidates.includes(odd)) ??
      (unevenRound && candidates.find((each) => this.sentIn.get(each) === unevenRound)) ??
      events.findLast((each) => this.sentIn.get(each)) ??
      events.at(-1);
    return { ...difference, event };
  }
}
