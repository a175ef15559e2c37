// Run folders made from literal histories, for tests.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ack, healthy, history, jsonLines, provenFault, send } from "../checks/testing.js";
import type { Entry, HistoryRecord } from "../history/records.js";
import { resultWithoutCase } from "../runner/rejudge.js";
import { RESULT_FORMAT, type CaseResult, type RunResult } from "../runner/result.js";
import { historyPath, logsPath } from "../runner/run-folder.js";
import { outcomeOfRun } from "../runner/twins.js";
import { describeHistory } from "../runner/verdict.js";
import { shellWord } from "../support/words.js";
import { writeReports } from "./write.js";

// These runs are made up, and must stay out of a real CI job's summary.
delete process.env.GITHUB_STEP_SUMMARY;

export type LiteralCase = Partial<CaseResult> & { id: string; records: HistoryRecord[]; log?: string };

export const HOLDS = history(healthy("E1", "0"), provenFault, healthy("E2", "1"));
export const LOSES = history(healthy("E1", "0"), send("E3"), ack("E3", "1"), provenFault, healthy("E4", "2"));
export const UNPROVEN = history(healthy("E1", "0"));

/** Text that would break out of each format if it weren't escaped. */
export const AWKWARD =
  '</script><img src=x onerror="document.title=1"> ]]> & \'|`*[a](b) www.a.test @a\u001b[2J\u0000\n# \u202e';

/** A failed case with AWKWARD wherever users' text can be. */
export const awkwardCase = (): LiteralCase => ({
  id: "kafka/<b>row/\"a\" & 'b' #1",
  records: history(
    { type: "probe", moment: AWKWARD, state: { [AWKWARD]: AWKWARD } },
    send(AWKWARD, AWKWARD, 1, AWKWARD),
    ack(AWKWARD, AWKWARD, AWKWARD),
    { type: "step", event: AWKWARD, actor: AWKWARD, step: AWKWARD },
    (["injected", "proven"] as const).map((phase) => ({
      type: "fault",
      name: AWKWARD,
      target: AWKWARD,
      proof: AWKWARD,
      phase,
    })),
    { type: "claim", name: AWKWARD, holds: true },
  ),
  settings: { [AWKWARD]: AWKWARD },
  setting: AWKWARD,
  shows: AWKWARD,
  rerun: AWKWARD,
  log: AWKWARD,
});

const scheduled = (number: number, name: string, role: string, target: string): Entry[] => [
  { type: "aim", scheduled: number, name, role },
  ...(["injected", "proven"] as const).map((phase) => ({
    type: "fault" as const,
    scheduled: number,
    name,
    target,
    phase,
  })),
];
const healed = (number: number, name: string, target: string): Entry => ({
  type: "fault",
  scheduled: number,
  name,
  target,
  phase: "healed",
});

/** A chaos run whose second episode loses one event of its own, and two of the first. Its fault 2 is missed. */
export const lostInChaos = (folder: string): LiteralCase => ({
  id: "redis/chaos/seed-1",
  rerun: `npx brokerproof replay ${shellWord(join(folder, "redis/chaos/seed-1/schedule.json"))} --runtime local`,
  records: history(
    { type: "schedule", faults: 5 },
    scheduled(1, "pause", "replica", "redis-2"),
    ["E1", "E2"].flatMap((event, at) => [send(event), ack(event, String(at))]),
    healed(1, "pause", "redis-2"),
    { type: "aim", scheduled: 2, name: "kill", role: "sentinel" },
    { type: "missed", scheduled: 2, reason: "the cluster has no sentinel" },
    { type: "recovered" },
    scheduled(3, "postgres-kill", "postgres", "postgres"),
    scheduled(4, "partition", "followers", "peers->redis-1"),
    send("E3"),
    scheduled(5, "disk-wipe", "primary", "redis-1"),
    ack("E3", "2"),
    [healed(5, "disk-wipe", "redis-1"), healed(3, "postgres-kill", "postgres")],
    healed(4, "partition", "peers->redis-1"),
    { type: "recovered" },
    healthy("E4", "3"),
  ),
});

export async function literalRun(
  folder: string,
  literals: LiteralCase[],
  fields: Partial<RunResult> = {},
): Promise<RunResult> {
  mkdirSync(folder, { recursive: true });
  const cases = [];
  for (const { records, log = "started\n", ...given } of literals) {
    const { id, expected = [] } = given;
    mkdirSync(logsPath(folder, id), { recursive: true });
    writeFileSync(join(logsPath(folder, id), "kafka-1.log"), log);
    writeFileSync(historyPath(folder, id), jsonLines(records));
    const description = await describeHistory(historyPath(folder, id), { expected });
    cases.push({ ...resultWithoutCase(id, description), rerun: `brokerproof run ${id}`, ...given });
  }
  const run: RunResult = {
    format: RESULT_FORMAT,
    command: "run",
    startedAt: new Date(0).toISOString(),
    durationMs: 1500,
    outcome: outcomeOfRun(cases, fields.reason),
    runtime: "local",
    versions: { kafka: "4.3.1" },
    cases,
    ...fields,
  };
  await writeReports(folder, run);
  return run;
}
