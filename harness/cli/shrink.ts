import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { Command, Option } from "commander";
import { evidenceIn, FINDINGS, type Evidence, type Finding } from "../chaos/evidence.js";
import { scheduleInWords, type Schedule } from "../chaos/schedule.js";
import { findSchedules, readSchedule, schedulePath, writeSchedule } from "../chaos/schedule-file.js";
import { shrink, type Shrunk } from "../chaos/shrink.js";
import type { RunDescription } from "../runner/result.js";
import { historyPath } from "../runner/run-folder.js";
import { UsageError } from "../support/errors.js";
import { counted } from "../support/words.js";
import { print } from "./console.js";
import { withLiveOptions, type LiveOptions } from "./options.js";
import { parseDuration, ScheduleRun, upTo } from "./schedules.js";

interface ShrinkOptions extends LiveOptions {
  budget?: number;
  finding?: Finding;
  tries: number;
  runs: number;
}

const USUAL_BUDGET_MS = 600_000;

const pick = ({ findings }: Evidence, wanted?: Finding): Finding | undefined =>
  findings.find((name) => name === (wanted ?? name));

/** The one schedule that is worth shrinking, with what its history shows if that lies beside it. */
async function chooseSchedule(path: string, wanted?: Finding): Promise<{ schedule: Schedule; evidence?: Evidence }> {
  const candidates = [];
  for (const file of await findSchedules(path)) {
    const schedule = readSchedule(file);
    const history = join(dirname(file), "history.jsonl");
    const isRecorded = join(file) === schedulePath(dirname(file)) && existsSync(history);
    const evidence = isRecorded ? await evidenceIn(history) : undefined;
    if (!evidence || pick(evidence, wanted)) candidates.push({ file, schedule, evidence });
  }
  const [only, another] = candidates;
  if (!only)
    throw new UsageError(`${path} shows ${wanted ? `no ${wanted}` : "no finding"}, so there is nothing to shrink`);
  if (!another) return only;
  throw new UsageError(["Several runs failed. Give one:", ...candidates.map(({ file }) => `  ${file}`)].join("\n"));
}

function conclusion(original: Schedule, finding: Finding, shrunk: Shrunk, path: string): RunDescription {
  const { schedule, reproduced, runs, isMinimal } = shrunk;
  const rate =
    runs > 0
      ? `It showed ${finding} in ${reproduced} of ${counted(runs, "further run")}.`
      : `It showed ${finding} once, with no time left to see how often it does.`;
  writeSchedule(path, { ...schedule, note: rate });
  const lines = [
    ...scheduleInWords(schedule).split("\n").filter(Boolean),
    rate,
    isMinimal
      ? "Without any one of these faults, it did not appear."
      : "The search ended early; it may shrink further.",
  ];
  const [from, to] = [original.faults.length, schedule.faults.length];
  return {
    sections: [{ title: `${finding}: ${counted(from, "fault")} shrunk to ${to}`, lines }],
    shrink: { finding, from, to, reproduced, runs, isMinimal, path },
  };
}

async function shrinkSchedule(path: string, options: ShrinkOptions): Promise<void> {
  const { budget = USUAL_BUDGET_MS, tries, runs } = options;
  const { schedule: original, evidence: recorded } = await chooseSchedule(path, options.finding);
  const run = await ScheduleRun.open("shrink", [{ name: "try", schedule: original }], {
    ...options,
    jobs: 1,
    inputs: [path],
  });
  const { live } = run;
  const deadline = performance.now() + budget;
  let count = 0;

  async function attempt(schedule: Schedule): Promise<Evidence | undefined> {
    const { id, outcome, reason } = await run.run({ name: `try-${++count}`, schedule }, () => false);
    print(`${id}, ${counted(schedule.faults.length, "fault")}: ${reason?.split("\n")[0] ?? outcome}`, process.stderr);
    if (outcome === "skipped") return live.refuse("shrink", new UsageError(`This machine can't run it: ${reason}`));
    return outcome === "fail" ? evidenceIn(historyPath(live.folder, id)) : undefined;
  }
  function giveUp(reason: string): Promise<void> {
    live.doubt(reason);
    return live.close("shrink");
  }

  let evidence = recorded;
  while (!(evidence && pick(evidence, options.finding)) && count < tries && !live.signal.aborted) {
    if (count > 0 && performance.now() + original.durationMs > deadline) break;
    evidence = await attempt(original);
  }
  const finding = evidence && pick(evidence, options.finding);
  if (!evidence || !finding)
    return giveUp(`the schedule showed no ${options.finding ?? "finding"} in ${counted(count, "run")}`);

  const shrunk = await shrink(original, {
    reproduces: async (schedule) => (await attempt(schedule))?.findings.includes(finding) ?? false,
    suspects: evidence.suspects(finding),
    budgetMs: deadline - performance.now(),
    signal: live.signal,
    tries,
    runs,
  });
  if (recorded && !shrunk.wasSeen && shrunk.reproduced === 0) {
    return giveUp(
      count === 0 ? "no run fits in the budget" : `${finding} did not appear again in ${counted(count, "run")}`,
    );
  }
  const concluded = conclusion(original, finding, shrunk, schedulePath(live.folder));
  await live.close("shrink", () => concluded);
}

export function shrinkCommand(): Command {
  return withLiveOptions(new Command("shrink"))
    .description("remove faults from a failed chaos run for as long as it fails in the same way")
    .argument("<path>", "the folder of a failed run, or a schedule file")
    .option("--budget <time>", "start no run that would end later than this (default: 10m)", parseDuration)
    .addOption(new Option("--finding <name>", "the failure to keep (default: the gravest)").choices(FINDINGS))
    .option("--tries <n>", "runs that a smaller schedule gets to show it", upTo(100), 2)
    .option("--runs <n>", "runs that measure how often the result shows it", upTo(100), 5)
    .action(shrinkSchedule);
}
