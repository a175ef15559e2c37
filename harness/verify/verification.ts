import pLimit from "p-limit";
import { brokerNamed } from "../brokers/index.js";
import { ANOMALY_NAMES, type AnomalyName } from "../history/anomalies.js";
import { defineCases, type Case, type CaseDefinition } from "../runner/case.js";
import type { CaseResult } from "../runner/result.js";
import type { Run } from "../runner/run.js";
import { UsageError } from "../support/errors.js";
import { keepSecret } from "../support/masking.js";
import { reasonFor } from "./advice.js";
import { Examination } from "./examination.js";
import { Learning, type Lesson } from "./lesson.js";
import { furnish } from "./sandbox.js";
import { secretsOf, shownCommand } from "./secrets.js";
import type { ServiceSpec } from "./service-spec.js";
import { playWindow, type DamageNotes } from "./story.js";
import type { Window } from "./windows/window.js";

/** Every wait in a window has a deadline of its own, which follows the user's options. */
const STORY_DEADLINE_MS = 4 * 3_600_000;

/** For a service that publishes, the log is its own work. */
const convicting = ({ request, keepsOrder }: ServiceSpec): AnomalyName[] => [
  ...(request ? (["lost-event", "vanished-event"] as const) : []),
  ...(["missing-effect", "duplicate-effect", "phantom-effect"] as const),
  ...(keepsOrder ? (["reordered-effect"] as const) : []),
];

const toleratedBy = (spec: ServiceSpec) =>
  Object.fromEntries(
    ANOMALY_NAMES.filter((name) => !convicting(spec).includes(name)).map((name) => [
      name,
      name === "reordered-effect"
        ? "order is judged only with --ordered"
        : "the repeats, the second instance and the broker are brokerproof's own",
    ]),
  );

/** A user's service against some windows, each as a case. */
export class Verification {
  readonly cases: Case[];
  private readonly hopeless = new AbortController();
  /** Aborted if the service can't be learned, since no window can then run. */
  readonly signal: AbortSignal = this.hopeless.signal;
  private readonly learning: Learning;
  private readonly turns = pLimit(1);

  constructor(
    private readonly spec: ServiceSpec,
    windows: readonly Window[],
  ) {
    keepSecret(secretsOf(spec.command, process.env));
    this.learning = new Learning(spec.effects === undefined || windows.some((window) => window.comparesTables));
    this.cases = defineCases(
      "verify",
      brokerNamed(spec.broker).verify.plan,
      windows.map((window) => this.define(window)),
    );
  }

  /** What is wrong with the set-up, if the service could not be learned for that. */
  get refusal(): UsageError | undefined {
    const reason: unknown = this.signal.reason;
    return reason instanceof UsageError ? reason : undefined;
  }

  get lesson(): Lesson | undefined {
    return this.learning.lesson;
  }

  private async play(window: Window, run: Run, partitions: number): Promise<DamageNotes> {
    const { spec, turns } = this;
    const premises = { run, spec, target: brokerNamed(spec.broker).verify };
    const lesson = await this.learning.learn(premises).catch((error: unknown) => {
      this.hopeless.abort(error);
      throw error;
    });
    // So few at once that, even if all start together, each is up in half of its time.
    turns.concurrency = Math.max(1, Math.floor(spec.startMs / 2 / lesson.startedInMs));
    return turns(async () => {
      const parts = await furnish(premises, { name: "consumer", partitions, norms: lesson.norms });
      return playWindow(window, new Examination(parts, lesson));
    });
  }

  private define(window: Window): CaseDefinition {
    const { spec } = this;
    const { twoPartitions } = brokerNamed(spec.broker).verify;
    const topic = window.needsTwoPartitions && !spec.request ? twoPartitions : undefined;
    let notes: DamageNotes | undefined;
    return {
      name: window.name,
      shows: window.shows,
      setting: shownCommand(spec.command),
      expect: [],
      tolerate: toleratedBy(spec),
      loadIsFault: window.mayInjectNothing,
      topic,
      ownConsumer: true,
      withinMs: STORY_DEADLINE_MS,
      story: async (run) => {
        notes = await this.play(window, run, topic ? 2 : 1);
      },
      explain: (result): Partial<CaseResult> => {
        // Where nothing went wrong the broker's state says nothing about the service. The history keeps it.
        if (result.outcome === "pass") return { brokerState: {} };
        const found = convicting(spec).filter((name) => result.anomalies[name]);
        return { reason: (notes && reasonFor(result, found, window, notes)) ?? result.reason };
      },
    };
  }
}
