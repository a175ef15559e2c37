import { InvalidArgumentError, type Command } from "commander";
import { quote } from "shell-quote";
import { chaosCase } from "../chaos/case.js";
import { loadSettings, type OwnConfig } from "../chaos/config.js";
import { endOf, LONGEST_RUN_MS, scheduleInWords, type LoadName, type Schedule } from "../chaos/schedule.js";
import { schedulePath, writeSchedule } from "../chaos/schedule-file.js";
import { librariesNamed } from "../clients/libraries/index.js";
import type { ConfigFlags } from "../config/load.js";
import { versionsToRun } from "../config/fork.js";
import { namingNearest } from "../config/version.js";
import type { Case } from "../runner/case.js";
import { CONFIG_IN_DOUBT, type CaseResult } from "../runner/result.js";
import { UsageError } from "../support/errors.js";
import { printable } from "../support/words.js";
import { collect, CONFIG_FLAGS, withConfigFlags } from "./config-options.js";
import { print, progress } from "./console.js";
import { LiveRun } from "./live-run.js";
import { positiveInteger, type LiveOptions } from "./options.js";

export interface ConfigOptions extends ConfigFlags {
  config?: string[];
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 };

export function parseDuration(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([smh])$/.exec(text) ?? [];
  const ms = Math.round(Number(amount) * (UNIT_MS[unit] ?? Number.NaN));
  if (ms >= 1000 && ms <= LONGEST_RUN_MS) return ms;
  throw new InvalidArgumentError("Give a time from 1s to 12h with its unit, such as 90s or 30m.");
}

export const upTo = (most: number) => (text: string) => {
  const count = positiveInteger(text);
  if (count > most) throw new InvalidArgumentError(`The limit is ${most}.`);
  return count;
};

export const withConfigOptions = (command: Command): Command =>
  withConfigFlags(
    command.option("--config <file>", "your settings, in any file that validate reads; may be repeated", collect),
  );

export async function settingsFrom(
  options: ConfigOptions,
  cutsPower: boolean,
  load?: LoadName,
): Promise<OwnConfig | undefined> {
  if (options.config) return loadSettings(options.config, options, cutsPower, load);
  const stray = Object.entries(CONFIG_FLAGS).find(([name]) => name !== "client" && name in options);
  if (stray) throw new UsageError(`${stray[1]} needs --config`);
  return undefined;
}

/** With the library that the user or the config names, in the very version, so that a replay gets it too. */
export function withClient(schedule: Schedule, name: string | undefined): Schedule {
  if (name === undefined) return schedule;
  const [library] = librariesNamed(name, schedule.broker);
  return { ...schedule, client: `${library.name}@${library.version}` };
}

/** The broker version of each schedule's config. One run has one runtime, so they must agree. */
function versionsOf(schedules: readonly NamedSchedule[]): Partial<Record<string, string>> {
  const versions = new Map<string, string | undefined>();
  for (const { broker, config } of schedules.map(({ schedule }) => schedule)) {
    const version = config?.layout?.version;
    if (versions.has(broker) && versions.get(broker) !== version) {
      throw new UsageError(`The schedules are for different versions of ${broker}. Replay them one at a time.`);
    }
    versions.set(broker, version);
  }
  return Object.fromEntries(versions);
}

export interface NamedSchedule {
  name: string;
  schedule: Schedule;
}

export function printPlans(schedules: readonly NamedSchedule[], { json }: LiveOptions): void {
  for (const { name, schedule } of schedules) {
    print(json ? JSON.stringify(schedule) : `${schedule.broker} ${name}\n${scheduleInWords(schedule)}\n`);
  }
}

type Row = "chaos" | "replay" | "shrink";

const caseOf = (row: Row, { name, schedule }: NamedSchedule): Case =>
  chaosCase(schedule, row, name, {
    progress: row === "shrink" ? undefined : (title, work) => progress(`${schedule.broker} ${name}: ${title}`, work),
    endsOnTime: row === "chaos",
  });

/** A run whose cases are schedules. Each case's folder gets its schedule, and its rerun command replays that. */
export class ScheduleRun {
  private constructor(
    readonly live: LiveRun,
    private readonly row: Row,
    private readonly own: Partial<OwnConfig>,
  ) {}

  /** `schedules` show what to install. */
  static async open(
    row: Row,
    schedules: readonly NamedSchedule[],
    options: LiveOptions,
    own: Partial<OwnConfig> = {},
  ): Promise<ScheduleRun> {
    const versions = versionsOf(schedules);
    const { doubts = [] } = own;
    const isConfigInDoubt = doubts.length > 0;
    if (isConfigInDoubt) {
      const title = `This run can fail but can't pass, since ${CONFIG_IN_DOUBT}:`;
      print([title, ...doubts].map(printable).join("\n  "), process.stderr);
    }
    const live: LiveRun = await LiveRun.open(
      schedules.map((named) => caseOf(row, named)),
      { ...options, jobsPerCore: 1, versions: versionsToRun(versions), detailOfPass: () => "story", isConfigInDoubt },
      ({ id }, runtimeFlag) => `replay ${quote([schedulePath(live.folder, id)])} ${runtimeFlag}`,
    ).catch(namingNearest(versions));
    return new ScheduleRun(live, row, own);
  }

  /** A run on the user's config can't pass while that is in doubt, and names the risks that were accepted. */
  close(narrowing: readonly string[]): Promise<void> {
    const { doubts = [], accepted = [] } = this.own;
    if (doubts.length > 0) this.live.doubt(CONFIG_IN_DOUBT);
    return this.live.close(this.row, ({ outcome }) => {
      const sections = [
        { title: "Doubts about the config", lines: outcome === "fail" ? [] : doubts },
        { title: "Risks accepted", lines: accepted },
      ].filter(({ lines }) => lines.length > 0);
      const limits = [...narrowing, ...(accepted.length > 0 ? [`risks accepted: ${accepted.join(", ")}`] : [])];
      return { limits, sections: sections.length > 0 ? sections : undefined };
    });
  }

  async run(named: NamedSchedule, isWorthPrinting?: () => boolean): Promise<CaseResult> {
    const definition = caseOf(this.row, named);
    const path = schedulePath(this.live.folder, definition.id);
    const { schedule } = named;
    writeSchedule(path, schedule);
    const result = await this.live.run(definition, isWorthPrinting);
    // A replay should do what was done, and no more.
    const faults = result.chaos?.faults.flatMap(({ number }) => schedule.faults[number - 1] ?? []) ?? [];
    if (faults.length > 0 && faults.length < schedule.faults.length) {
      writeSchedule(path, { ...schedule, durationMs: Math.min(schedule.durationMs, endOf(faults)), faults });
    }
    return result;
  }
}
