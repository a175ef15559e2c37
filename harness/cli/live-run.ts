import { workflowCommands } from "../report/github.js";
import { formatEntry, formatTotals } from "../report/terminal.js";
import { writeReports } from "../report/write.js";
import type { Case } from "../runner/case.js";
import { Installs } from "../runner/installs.js";
import { provideFor } from "../runner/needs.js";
import { EXIT_CODES, type CaseResult, type RunDescription, type RunResult } from "../runner/result.js";
import { createRunFolder } from "../runner/run-folder.js";
import { Runner } from "../runner/runner.js";
import { CUT_SHORT } from "../runner/verdict.js";
import { chooseRuntime, type RuntimeOptions } from "../runtime/choose.js";
import { UsageError } from "../support/errors.js";
import { INSTALLED_COMMAND, packagePath } from "../support/package.js";
import { print, printEntry, progress } from "./console.js";
import type { LiveOptions } from "./options.js";

/** How the user calls brokerproof from where they are. */
export const invocation = (): string =>
  process.env.npm_package_json === packagePath("package.json") ? "npm start --" : INSTALLED_COMMAND;

/** The first Ctrl-C or SIGTERM aborts the signal. A second ends the process, and the reaper cleans up. */
function interruption(): AbortSignal {
  const interrupted = new AbortController();
  let firstAt: number | undefined;
  const interrupt = (): void => {
    firstAt ??= performance.now();
    // npm passes on the signal that the terminal has already sent to us.
    if (performance.now() - firstAt > 500) process.exit(EXIT_CODES.inconclusive);
    if (!interrupted.signal.aborted)
      print("Interrupted: stopping. Press Ctrl-C again to leave at once.", process.stderr);
    interrupted.abort(new Error("the run was interrupted"));
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  return interrupted.signal;
}

/** Writes the reports, prints the result and sets the exit code. */
export async function conclude(
  run: RunResult,
  folder: string,
  { json, fromProject, reply }: LiveOptions,
): Promise<void> {
  const result = fromProject ? { ...run, sections: [...(run.sections ?? []), fromProject] } : run;
  await writeReports(folder, result);
  const summary = formatTotals(result, folder);
  if (json) print(JSON.stringify(result));
  else printEntry(summary);
  reply?.({ result, folder, summary });
  // A test that called the command may well expect it to fail.
  if (process.env.GITHUB_ACTIONS === "true" && !reply) {
    // These are meant to be obeyed, so they bypass `print`. GitHub reads them from either stream.
    for (const command of workflowCommands(result, process.env.GITHUB_WORKSPACE)) process.stderr.write(`${command}\n`);
  }
  process.exitCode = EXIT_CODES[result.outcome];
}

/** What every command that starts clusters does around its cases: set up, print each result, report, set the exit code. */
export class LiveRun {
  private constructor(
    private readonly runner: Runner,
    readonly folder: string,
    private readonly options: LiveOptions,
    readonly signal: AbortSignal,
  ) {}

  /** `rerun` gives a case's command line, after `brokerproof`. */
  static async open(
    cases: readonly Case[],
    options: LiveOptions & RuntimeOptions,
    rerun: (definition: Case, runtimeFlag: string) => string,
  ): Promise<LiveRun> {
    const { runtime, why } = await chooseRuntime(options);
    const folder = await createRunFolder(options.out, options.inputs);
    print(why, process.stderr);
    // Until a broker is installed there is nothing to report, so Ctrl-C just ends the process.
    const inChosenVersion = cases.filter(({ cluster }) => options.versions?.[cluster.broker] !== undefined);
    // A version that can't be had is bad input, which is refused before anything runs.
    await provideFor(inChosenVersion, runtime, progress);
    const installs = new Installs(cases, runtime, progress);
    await installs.first();
    const signal = interruption();
    const runner = new Runner({
      runtime,
      folder,
      jobs: options.jobs,
      jobsPerCore: options.jobsPerCore,
      installs,
      shard: options.share,
      progress,
      signal: options.signal ? AbortSignal.any([signal, options.signal]) : signal,
      rerun: (definition) => `${invocation()} ${rerun(definition, `--runtime ${runtime.name}`)}`,
    });
    return new LiveRun(runner, folder, options, signal);
  }

  async run(definition: Case, isWorthPrinting = (): boolean => true): Promise<CaseResult> {
    const result = await this.runner.run(definition);
    const wasCutOff = this.signal.aborted && !result.chaos;
    const { json, verbose, detailOfPass, isConfigInDoubt } = this.options;
    if (!json && !wasCutOff && isWorthPrinting()) {
      printEntry(formatEntry(result, verbose ? "evidence" : (detailOfPass?.(result) ?? "outcome"), isConfigInDoubt));
    }
    return result;
  }

  /** Later cases run on these versions. */
  async changeVersions(versions: RuntimeOptions["versions"]): Promise<void> {
    await this.runner.moveTo((await chooseRuntime({ ...this.options, versions })).runtime);
  }

  /** For bad input that only a running case could find: keeps the run folder, and leaves the last word to the error. */
  async refuse(command: string, error: UsageError): Promise<never> {
    this.doubt("the input was refused");
    await writeReports(this.folder, await this.runner.close(command));
    throw new UsageError(`${error.message}\nLogs: ${this.folder}`);
  }

  doubt(reason: string): void {
    this.runner.doubt(reason);
  }

  /** `describe` adds what only the command knows. */
  async close(command: string, describe: (result: RunResult) => RunDescription = () => ({})): Promise<void> {
    if (this.signal.aborted) this.doubt(CUT_SHORT);
    const result = await this.runner.close(command);
    const { limits = [], sections, shrink, validation } = describe(result);
    const described = { ...result, limits: limits.length > 0 ? limits : undefined, sections, shrink, validation };
    await conclude(described, this.folder, this.options);
  }
}
