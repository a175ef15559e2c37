import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Command } from "commander";
import { formatCase, formatEntry, formatTotals } from "../report/terminal.js";
import { rejudgeRun, resultWithoutCase } from "../runner/rejudge.js";
import { CONFIG_IN_DOUBT, EXIT_CODES, type Outcome } from "../runner/result.js";
import { describeJudgement, judgeFile, verdictWithoutCase } from "../runner/verdict.js";
import { UsageError } from "../support/errors.js";
import { print, printEntry } from "./console.js";
import { verboseOption, type LiveOptions } from "./options.js";

type Printing = Pick<LiveOptions, "json" | "verbose">;

export function checkCommand(): Command {
  return new Command("check")
    .description("judge a run folder or one history.jsonl again, with no cluster")
    .argument("<path>", "a run folder, a case's folder in it, or a history file")
    .option("--json", "print the result alone, as JSON")
    .addOption(verboseOption())
    .action(async (path: string, options: Printing) => {
      if (basename(path) === "result.json") throw new UsageError(`Give the run's folder instead: ${dirname(path)}`);
      const inCaseFolder = join(path, "history.jsonl");
      const target = existsSync(inCaseFolder) ? inCaseFolder : path;
      const isFolder = existsSync(target) && statSync(target).isDirectory();
      process.exitCode = EXIT_CODES[await (isFolder ? checkRun(target, options) : checkHistory(target, options))];
    });
}

async function checkRun(folder: string, { json, verbose }: Printing): Promise<Outcome> {
  const run = await rejudgeRun(folder);
  if (json) print(JSON.stringify(run));
  else {
    const isInDoubt = run.reason?.includes(CONFIG_IN_DOUBT);
    for (const result of run.cases) printEntry(formatEntry(result, verbose ? "evidence" : "outcome", isInDoubt));
    printEntry(formatTotals(run, folder));
  }
  return run.outcome;
}

async function checkHistory(path: string, { json }: Printing): Promise<Outcome> {
  const judgement = await judgeFile(path);
  const description = describeJudgement(judgement, verdictWithoutCase(judgement));
  const { outcome, anomalies } = description;
  print(json ? JSON.stringify({ outcome, anomalies }) : formatCase(resultWithoutCase(path, description)));
  return outcome;
}
