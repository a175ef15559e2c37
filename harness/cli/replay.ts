import { Command } from "commander";
import { findSchedules, readSchedule } from "../chaos/schedule-file.js";
import { needsOwnDisks } from "../faults/catalogue.js";
import { UsageError } from "../support/errors.js";
import { jobsOption, withLiveOptions, type LiveOptions } from "./options.js";
import {
  printPlans,
  ScheduleRun,
  settingsFrom,
  upTo,
  withClient,
  withConfigOptions,
  type ConfigOptions,
} from "./schedules.js";

interface ReplayOptions extends LiveOptions, ConfigOptions {
  times: number;
  plan?: boolean;
}

async function replay(paths: string[], options: ReplayOptions): Promise<void> {
  const files = (await Promise.all(paths.map(findSchedules))).flat();
  const read = files.map((file) => ({ file, schedule: readSchedule(file) }));
  const cutsPower = read.some(({ schedule }) => needsOwnDisks(schedule.faults.map(({ kind }) => kind)));
  const load = read.map(({ schedule }) => schedule.load).find((each) => each === "transactions");
  const own = await settingsFrom(options, cutsPower, load);
  const schedules = read
    .flatMap(({ file, schedule }) => {
      if (own && own.broker !== schedule.broker) {
        throw new UsageError(`${file} is for ${schedule.broker}, but the config is for ${own.broker}`);
      }
      const changed = withClient(own ? { ...schedule, config: own.config } : schedule, options.client ?? own?.client);
      return Array.from({ length: options.times }, () => changed);
    })
    .map((schedule, at) => ({ name: `run-${at + 1}`, schedule }));
  if (options.plan) {
    printPlans(schedules, options);
    return;
  }
  const run = await ScheduleRun.open("replay", schedules, { ...options, inputs: paths }, own);
  await Promise.all(schedules.map((named) => run.run(named)));
  await run.close(own ? [] : ["on the schedule's own settings, since no --config was given"]);
}

export function replayCommand(): Command {
  const command = new Command("replay")
    .description("run a chaos schedule again, on a new cluster")
    .argument("<path...>", "schedule files, or the folders of chaos runs")
    .option("--times <n>", "run each this often, for a failure that depends on timing", upTo(100), 1)
    .option("--plan", "only print the schedule");
  return withLiveOptions(withConfigOptions(command)).addOption(jobsOption()).action(replay);
}
