import { condition, type Condition } from "../support/wait.js";
import { duration } from "../support/words.js";
import { Gate, type GatePlace } from "./gate.js";
import { HeldStep } from "./held-step.js";
import type { Lesson } from "./lesson.js";
import type { LearnedPoint } from "./points.js";
import { RAISE_PATIENCE, Sandbox, type furnish } from "./sandbox.js";
import { Script, type ServiceEvent } from "./script.js";
import type { ServiceStep } from "./steps.js";
import { describePoint, type Baseline, type WritePoint } from "./writes.js";

/** Why a round never had the service where it was meant to be. It leaves the window unknown. */
export interface Miss {
  why: string;
  /** The service did its work without coming that way, so other events may yet lead there. */
  wasBypassed?: boolean;
  /** The undisturbed events came to that place only once. */
  isRare?: boolean;
}

export const missAt = (place: { isRare: boolean } | undefined, miss: Miss | undefined): Miss | undefined =>
  miss && { ...miss, isRare: miss.wasBypassed && place?.isRare };

/** The user's service in one window: what is known of it, and the ways to catch it at a place. */
export class Examination extends Sandbox {
  readonly script: Script;
  baseline: Baseline = { events: [], writes: [] };
  /** The events that a drain has found missing. No later one waits for them. */
  readonly givenUp = new Set<ServiceEvent>();
  /** Why the broker has events that the service will never confirm. */
  abandoned: string | undefined;
  /** The missing events may only be waiting, in a table or in memory, for longer than the user's patience. */
  mayHavePutBy = false;

  constructor(
    parts: Awaited<ReturnType<typeof furnish>>,
    readonly lesson: Lesson,
  ) {
    super(parts);
    this.script = new Script(parts.spec, (fields) => parts.run.event(fields));
  }

  /** A request that was never acknowledged and left nothing behind need never take effect. */
  get dueEvents(): ServiceEvent[] {
    const { traces, feed } = this;
    return traces.events.filter((event) => traces.has(event) || feed.isAcknowledged(event));
  }

  get missing(): ServiceEvent[] {
    return this.dueEvents.filter((event) => !this.traces.isAccountedFor(event));
  }

  get rowsNameEvents(): boolean {
    return this.lesson.points.some(({ namesEvents }) => namesEvents);
  }

  /** The user's query already convicts it. */
  get isConvicted(): boolean {
    const { traces, givenUp } = this;
    const lacksRow = (event: ServiceEvent) => givenUp.has(event) && traces.effects?.count(event.id) === 0;
    return traces.effects?.hasSurplus === true || this.missing.some(lacksRow);
  }

  /** Sends events, a batch by default. Unless there is a miss, the service is then held before that step. */
  async holdAt(step: ServiceStep, only?: ServiceEvent) {
    // A confirmation that is still due would be caught in place of the next.
    if (step.confirms) await this.happens(this.owesNothing, this.graceMs);
    const held = this.run.use(await HeldStep.arm(this.taps[step.side], step));
    const missesWith = async (events: ServiceEvent[]) => {
      await this.feed.offer(events);
      return this.misses(held.isCaught, held.name, events);
    };
    // Requests are handled side by side, so the others of a burst would meet the fault at steps of their own.
    const single = only ?? (this.spec.request && (await this.script.event()));
    const events = single ? [single] : (await this.script.burst()).all;
    let miss = await missesWith(events);
    if (miss?.wasBypassed) {
      // It was learned from single events, of a new key and of a known one.
      const key = this.script.newKey();
      for (let tries = 2 * this.spec.inputs.length; miss?.wasBypassed && tries > 0; tries--) {
        events.splice(0, Infinity, await this.script.event(key));
        miss = await missesWith(events);
      }
    }
    return Object.assign(held, { events, miss: missAt(step, miss) });
  }

  /** Stops the rows about these events or, where the rows don't name their events, all of them. */
  private async closeGate(moment: GatePlace["moment"], events: ServiceEvent[], point?: WritePoint): Promise<Gate> {
    const canTell = point?.namesEvents ?? this.rowsNameEvents;
    return this.run.use(
      await Gate.close(this.db, { moment, point, events: canTell ? events.map(({ id }) => id) : [] }),
    );
  }

  /** Sends the events. Unless there is a miss, Postgres then holds the commit of that write for one of them. */
  async holdInCommit(events: ServiceEvent[], point: LearnedPoint) {
    const gate = await this.closeGate("commit", events, point);
    await this.feed.offer(events);
    return Object.assign(gate, { miss: await this.missesGate(gate, events, point) });
  }

  /** Sends a burst. Unless there is a miss, Postgres then holds the first write of the event in its middle. */
  async holdMiddleWrite() {
    const { all, middle } = await this.script.burst();
    const gate = await this.closeGate("write", [middle]);
    await this.feed.offer(all);
    return Object.assign(gate, { all, middle, miss: await this.missesGate(gate, [middle]) });
  }

  private async missesGate(gate: Gate, events: ServiceEvent[], point?: LearnedPoint): Promise<Miss | undefined> {
    const isHeld = condition("it is held", async () => (await gate.held()).length > 0);
    const miss = await this.misses(isHeld, point ? describePoint(point) : "write that names them", events);
    return missAt(point, miss);
  }

  /** Waits until the service has come to a place, and otherwise says why it hasn't. */
  async misses(isThere: Condition, place: string, events: ServiceEvent[]): Promise<Miss | undefined> {
    const seen: { isThere?: unknown; doneAt?: number } = {};
    const settled = condition(`the service comes to its ${place}`, async () => {
      if ((seen.isThere = await isThere.holds())) return true;
      const { owed } = await this.takeStock();
      const wasRefused = (event: ServiceEvent) => owed === 0 && !this.dueEvents.includes(event);
      if (events.every((event) => this.traces.isAccountedFor(event) || wasRefused(event)))
        seen.doneAt ??= performance.now();
      return seen.doneAt !== undefined && performance.now() - seen.doneAt > this.graceMs;
    });
    const withinMs = this.spec.patienceMs + this.graceMs;
    if (!(await this.happens(settled, withinMs))) {
      return {
        why: `it neither applied its events nor came to its ${place} in ${duration(withinMs)}. ${RAISE_PATIENCE}`,
      };
    }
    if (seen.isThere) return undefined;
    return { why: `it applied its events with no ${place}, so no fault was placed there`, wasBypassed: true };
  }

  /** Makes the condition hurry the broker each time that it has been false for a while. */
  hurrying(wanted: Condition): Condition {
    const { feed } = this;
    let hurriedAt = performance.now();
    return condition(wanted.what, async () => {
      if (await wanted.holds()) return true;
      if (performance.now() - hurriedAt < (feed.hurriesAfterMs ?? Infinity)) return false;
      await feed.hurry();
      hurriedAt = performance.now();
      return false;
    });
  }
}
