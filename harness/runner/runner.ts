import { setMaxListeners } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Json } from "../history/records.js";
import { HistoryWriter } from "../history/writer.js";
import { clustersAtOnce } from "../runtime/capacity.js";
import type { Runtime } from "../runtime/runtime.js";
import { nodesOf } from "../runtime/topology.js";
import { messageOf } from "../support/errors.js";
import { silently, type Progress } from "../support/progress.js";
import { within } from "../support/wait.js";
import type { Case } from "./case.js";
import { ClusterSlot, planKey } from "./cluster-slot.js";
import { installName, type Installs } from "./installs.js";
import { Lanes, type Fitting } from "./lanes.js";
import { provideFor, reasonToSkip } from "./needs.js";
import { beginHistory, recordCase } from "./record-case.js";
import { RESULT_FORMAT, type CaseResult, type RunResult } from "./result.js";
import { historyPath, runLogPath } from "./run-folder.js";
import { heldAgainst, outcomeOfRun, storedTwins, twinsOf } from "./twins.js";
import { describeHistory, type HistoryDescription } from "./verdict.js";

export interface RunnerOptions {
  runtime: Runtime;
  /** From `createRunFolder`. */
  folder: string;
  /** The command that reruns a case. */
  rerun(definition: Case): string;
  /** How many clusters run at once. By default, as many as the runtime has the cores and the memory for. */
  jobs?: number;
  /** For that default. */
  jobsPerCore?: number;
  /** Those under way. A case waits for its own without taking a cluster's place. */
  installs?: Installs;
  shard?: RunResult["shard"];
  progress?: Progress;
  /** Ends the cases under way, and starts no more. */
  signal?: AbortSignal;
}

const SPOOL = ".spool";

/** A case that spoils its cluster gains nothing by waiting for another's. */
const fittingOf = ({ id, cluster, spoilsCluster }: Case): Fitting => ({
  key: spoilsCluster ? id : planKey(cluster),
  nodes: nodesOf(cluster).length,
});

const notRun = (outcome: "skipped" | "inconclusive", reason: string) => ({
  outcome,
  reason,
  summary: "",
  anomalies: {},
  counts: { sent: 0, acknowledged: 0, stored: 0, delivered: 0, effects: 0 },
  claims: [],
  brokerState: {},
});

type Observed = HistoryDescription | ReturnType<typeof notRun>;

/** Runs cases into one run folder, sharing clusters between them. */
export class Runner {
  private readonly startedAt = new Date();
  private readonly slots: ClusterSlot[];
  private readonly lanes: Lanes<ClusterSlot>;
  private readonly results: Promise<CaseResult>[] = [];
  /** By id, each on its own history alone. */
  private readonly judged = new Map<string, Promise<CaseResult>>();
  private readonly versions: Record<string, string> = {};
  private readonly runLog: HistoryWriter;
  private readonly doubts: string[] = [];

  constructor(private options: RunnerOptions) {
    const { runtime, folder, jobsPerCore, jobs = clustersAtOnce(runtime.capacity, jobsPerCore) } = options;
    this.slots = Array.from(
      { length: jobs },
      (_, index) => new ClusterSlot(runtime, join(folder, SPOOL, String(index))),
    );
    if (options.signal) setMaxListeners(0, options.signal);
    this.lanes = new Lanes(this.slots);
    this.runLog = new HistoryWriter(runLogPath(folder));
    if (options.shard) this.runLog.record({ type: "shard", ...options.shard });
  }

  /** Queues a case. It never rejects: what goes wrong is `inconclusive`. Queue its twins with it, or before. */
  run(definition: Case): Promise<CaseResult> {
    this.runLog.record({ type: "case", id: definition.id });
    const { installs, signal } = this.options;
    const installed = installs?.of(definition) ?? Promise.resolve();
    const alone = within("it is installed", installed, { withinMs: Infinity, signal }).then(
      () =>
        this.lanes.run(fittingOf(definition), (slot) => this.judge(definition, () => this.observe(definition, slot))),
      (error: unknown) => this.judge(definition, () => this.recordUninstalled(definition, error)),
    );
    this.judged.set(definition.id, alone);
    const result = alone.then(async (own) =>
      heldAgainst(own, await Promise.all(twinsOf(own).map(async (id) => this.judged.get(id)))),
    );
    this.results.push(result);
    return result;
  }

  /** Keeps the run from passing, whatever its cases show. It doesn't hide a `fail`. */
  doubt(reason: string): void {
    this.doubts.push(reason);
    this.runLog.record({ type: "doubt", reason });
  }

  /** Waits for the queued cases. Later ones run in this runtime, and the result keeps the first versions. */
  async moveTo(runtime: Runtime): Promise<void> {
    await Promise.all(this.results);
    await Promise.all(this.slots.map((slot) => slot.moveTo(runtime)));
    this.options = { ...this.options, runtime };
  }

  /** Waits for the queued cases, and stops every server. */
  async close(command: string): Promise<RunResult> {
    const cases = await Promise.all(this.results);
    await Promise.all([this.options.installs?.abandon(), ...this.slots.map((slot) => slot.clear())]);
    rmSync(join(this.options.folder, SPOOL), { recursive: true, force: true });
    this.runLog.close({ type: "end" });
    const reason = this.doubts.join("; ") || undefined;
    return {
      format: RESULT_FORMAT,
      command,
      startedAt: this.startedAt.toISOString(),
      durationMs: Date.now() - this.startedAt.getTime(),
      outcome: outcomeOfRun(cases, reason),
      reason,
      runtime: this.options.runtime.name,
      versions: this.versions,
      shard: this.options.shard,
      cases,
    };
  }

  private async judge(definition: Case, observe: () => Promise<Observed>): Promise<CaseResult> {
    const startedAt = performance.now();
    const observed = await observe().catch((error: unknown) => notRun("inconclusive", messageOf(error)));
    const judged = this.resultOf(definition, observed, Math.round(performance.now() - startedAt));
    const { reason, brokerState } = { ...judged, ...definition.explain?.(judged) };
    return { ...judged, reason, brokerState };
  }

  /** The run gets the whole cause, once, and each case its first line. */
  private async recordUninstalled(definition: Case, error: unknown): Promise<Observed> {
    const { folder, signal } = this.options;
    signal?.throwIfAborted();
    const cause = `${installName(definition)} could not be installed: ${messageOf(error)}`;
    if (!this.doubts.includes(cause)) this.doubt(cause);
    beginHistory(folder, definition).close({ type: "abort", reason: cause.replace(/\n.*/s, "") });
    return describeHistory(historyPath(folder, definition.id));
  }

  private async observe(definition: Case, slot: ClusterSlot): Promise<Observed> {
    const { runtime, folder, progress = silently, signal = new AbortController().signal } = this.options;
    const skip = await reasonToSkip(definition, runtime);
    if (skip) {
      this.runLog.record({ type: "skipped", id: definition.id, reason: skip });
      return notRun("skipped", skip);
    }
    signal.throwIfAborted();
    await provideFor([definition], runtime, progress);
    const versions = await progress(definition.id, () => recordCase(definition, slot, folder, signal));
    Object.assign(this.versions, { ...versions, ...this.versions });
    return describeHistory(historyPath(folder, definition.id));
  }

  private resultOf(definition: Case, observed: Observed, durationMs: number): CaseResult {
    const { id, expect, tolerate = {}, shows, setting, cluster, topic, producer, consumer, handling } = definition;
    const settings = JSON.stringify({ cluster: cluster.settings, topic, producer, consumer, worker: handling });
    return {
      id,
      ...observed,
      expected: expect,
      tolerated: tolerate,
      loadIsFault: definition.loadIsFault,
      durationMs,
      shows,
      setting,
      settings: JSON.parse(settings) as Record<string, Json>,
      ...storedTwins(definition.twinIds),
      noTwin: definition.noTwin,
      library: definition.library,
      rerun: this.options.rerun(definition),
    };
  }
}
