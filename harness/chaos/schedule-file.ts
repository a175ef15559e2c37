import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { recordedCaseIds } from "../runner/stored-run.js";
import { messageOf, UsageError } from "../support/errors.js";
import { abridge } from "../support/words.js";
import { readText } from "../validate/formats/text.js";
import { SCHEDULE_FORMAT, scheduleFile, type Schedule } from "./schedule.js";

export const schedulePath = (folder: string, caseId = ""): string => join(folder, caseId, "schedule.json");

/** One fault a line, so that the file reads and diffs well. */
export function writeSchedule(path: string, { faults, ...rest }: Schedule): void {
  const lines = faults.map((fault) => `    ${JSON.stringify(fault)}`).join(",\n");
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${JSON.stringify(rest, null, 2).slice(0, -2)},\n  "faults": [\n${lines}\n  ]\n}\n`);
}

export function readSchedule(path: string): Schedule {
  const { content } = readText(path);
  let json: { format?: unknown } | null;
  try {
    json = JSON.parse(content) as typeof json;
  } catch (error) {
    throw new UsageError(`${path} is not a schedule: ${abridge(messageOf(error), 200)}`);
  }
  if (typeof json?.format === "number" && json.format > SCHEDULE_FORMAT) {
    throw new UsageError(`${path} has format ${json.format}; use a newer brokerproof`);
  }
  const { data, error } = scheduleFile.safeParse(json);
  if (data) return data;
  const [first = ""] = error.issues.map(({ path: at, message }) => [at.join("."), message].filter(Boolean).join(": "));
  throw new UsageError(`${path} is not a schedule: ${abridge(first, 400)}`);
}

/** The schedules that a path means: a file, the one in a folder, or those of a run's cases. */
export async function findSchedules(path: string): Promise<string[]> {
  if (!existsSync(path) || !statSync(path).isDirectory()) return [path];
  if (existsSync(schedulePath(path))) return [schedulePath(path)];
  const paths = (await recordedCaseIds(path)).map((id) => schedulePath(path, id)).filter((each) => existsSync(each));
  if (paths.length === 0) throw new UsageError(`${path} holds no schedule.json. Give a chaos run's folder.`);
  return paths;
}
