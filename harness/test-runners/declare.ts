import { formatCase, formatTotals } from "../report/terminal.js";
import { writeReports } from "../report/write.js";
import type { Case } from "../runner/case.js";
import { reasonToSkip } from "../runner/needs.js";
import { refuseMalformed, refuseUncontrolled } from "../runner/refuse.js";
import type { CaseResult } from "../runner/result.js";
import { createRunFolder } from "../runner/run-folder.js";
import { Runner } from "../runner/runner.js";
import { withTwins } from "../runner/twins.js";
import { chooseRuntime, type ChosenRuntime, type RuntimeOptions } from "../runtime/choose.js";
import type { Progress } from "../support/progress.js";
import { shellWord } from "../support/words.js";

export interface TestOptions extends RuntimeOptions {
  /** How many clusters run at once. */
  jobs?: number;
  /** The command that reruns a case. By default, `npm test` with its name. */
  rerun?: (definition: Case) => string;
}

/** A test waits in the runner's queue, and the case has deadlines of its own. */
const QUEUE_DEADLINE_MS = 6 * 60 * 60 * 1000;

// Jest holds back console output until a file ends.
const say = (line: string): boolean => process.stderr.write(`${line}\n`);
const progress: Progress = (title, work) => {
  say(`… ${title}`);
  return work();
};

/** What Jest and Vitest have in common. */
export interface TestRunner {
  beforeAll: (hook: () => Promise<void> | undefined, timeoutMs?: number) => void;
  afterAll: (hook: () => Promise<void> | undefined, timeoutMs?: number) => void;
  test: {
    skip: (name: string, body: () => undefined) => void;
    concurrent: (name: string, body: () => Promise<void>, timeoutMs: number) => void;
  };
}

function refuseBad(cases: readonly Case[]): void {
  for (const definition of cases) refuseMalformed(definition, definition.id);
  refuseUncontrolled(cases);
}

/** Asks first which cases this machine can't run, and declares those as skipped. */
export async function declareCases(host: TestRunner, cases: readonly Case[], options: TestOptions): Promise<void> {
  refuseBad(cases);
  const chosen = await chooseRuntime(options);
  const skips = new Map<Case, string | undefined>();
  for (const definition of cases) skips.set(definition, await reasonToSkip(definition, chosen.runtime));
  declareTests(host, cases, options, { chosen, skips });
}

/** For a file that can't wait. Jest can't skip a test once it is declared, so a case that can't run here fails. */
export function declareCasesAtOnce(
  host: TestRunner,
  cases: readonly Case[],
  options: TestOptions,
  variables: NodeJS.ProcessEnv,
): void {
  refuseBad(cases);
  // Jest's set-up files change only the test file's copy of the variables, and the cases run outside its sandbox.
  const outer = process.env;
  host.beforeAll(() => void (process.env = variables));
  declareTests(host, cases, options);
  host.afterAll(() => void (process.env = outer));
}

function declareTests(
  { afterAll, beforeAll, test }: TestRunner,
  cases: readonly Case[],
  options: TestOptions,
  known?: { chosen: ChosenRuntime; skips: Map<Case, string | undefined> },
): void {
  const { jobs, rerun = ({ id }: Case) => `npm test -- -t ${shellWord(`${id}$`)}` } = options;
  let open: { runner: Runner; folder: string } | undefined;
  const skipped: Case[] = [];
  const queued = new Map<Case, Promise<CaseResult>>();

  /** A twin runs once, for its own test and for those that it is the control of, even if `-t` leaves its own out. */
  function runWithTwin(runner: Runner, definition: Case): Promise<CaseResult> {
    const result = queued.get(definition) ?? runner.run(definition);
    queued.set(definition, result);
    for (const twin of withTwins([definition], cases)) if (!queued.has(twin)) queued.set(twin, runner.run(twin));
    return result;
  }

  beforeAll(async () => {
    const { runtime, why } = known?.chosen ?? (await chooseRuntime(options));
    say(why);
    const folder = await createRunFolder();
    open = { folder, runner: new Runner({ runtime, folder, jobs, progress, rerun }) };
  }, QUEUE_DEADLINE_MS);

  afterAll(async () => {
    if (!open) return;
    const { runner, folder } = open;
    await Promise.all(
      skipped.filter((definition) => !queued.has(definition)).map((definition) => runner.run(definition)),
    );
    const result = await runner.close("test");
    await writeReports(folder, result);
    say(formatTotals(result, folder));
  }, QUEUE_DEADLINE_MS);

  for (const definition of cases) {
    const reason = known?.skips.get(definition);
    if (reason) {
      skipped.push(definition);
      test.skip(`${definition.id} (${reason})`, () => undefined);
      continue;
    }
    test.concurrent(
      definition.id,
      async () => {
        if (!open) throw new Error("There is no run folder");
        const result = await runWithTwin(open.runner, definition);
        if (result.outcome !== "pass")
          throw new Error(`${formatCase(result)}\n  History and logs: ${open.folder}/${result.id}`);
      },
      QUEUE_DEADLINE_MS,
    );
  }
}
