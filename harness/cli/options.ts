import { InvalidArgumentError, Option, type Command } from "commander";
import type { CallReply } from "../project/messages.js";
import type { Detail } from "../report/terminal.js";
import type { CaseResult, RunResult } from "../runner/result.js";
import type { Shard } from "../runner/select.js";

/** The options of every command that starts clusters. */
export interface LiveOptions {
  json?: boolean;
  verbose?: boolean;
  /** What is printed of a case that passed, without `verbose`. By default, its outcome. */
  detailOfPass?: (result: CaseResult) => Detail;
  /** Then no case that holds is printed as a pass. */
  isConfigInDoubt?: boolean;
  out?: string;
  runtime?: "local" | "docker";
  jobs?: number;
  /** The command's own measure for the default of `jobs`. */
  jobsPerCore?: number;
  /** The run's part of a job with `--shard`. */
  share?: RunResult["shard"];
  /** Ends the cases as an interruption does, for a reason of the command's own. */
  signal?: AbortSignal;
  /** What the command was given to read. No run folder that holds one makes room for the new one. */
  inputs?: string[];
  /** The project's file, if one was named, or false to read none. */
  project?: string | false;
  /** What the project's file gave. The result repeats it, since it may have narrowed the verdict. */
  fromProject?: { title: string; lines: string[] };
  /** Hands the result to the function that called the command. */
  reply?: (message: CallReply) => void;
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1.");
  return Number(text);
}

function parseJobs(text: string): number {
  const jobs = positiveInteger(text);
  if (jobs > 32) throw new InvalidArgumentError("At most 32 clusters run at once.");
  return jobs;
}

function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw new InvalidArgumentError("Give I/N with I from 1 to N, such as 2/4.");
  return { index, count };
}

export const shardOption = (): Option =>
  new Option("--shard <I/N>", "run only the I-th of N shares").argParser(parseShard);

export const jobsOption = (): Option =>
  new Option("--jobs <n>", "how many clusters run at once (default: by the cores and the memory)").argParser(parseJobs);

export const withProjectFlags = (command: Command): Command =>
  command
    .option("--project <file>", "read options from this file (default: the nearest brokerproof.config.ts or .json)")
    .option("--no-project", "read no such file");

/** A command that reruns a case spells out every option, and the project's file must add none. */
export const projectFlagOfRerun = ({ project, fromProject }: LiveOptions): string[] =>
  project === false || fromProject ? ["--no-project"] : [];

export const verboseOption = (): Option =>
  new Option("--verbose", "print the counts and the broker's state of the cases that pass too");

export const withLiveOptions = (command: Command): Command =>
  command
    .option("--json", "print the result alone, as JSON")
    .addOption(verboseOption())
    .option("--out <dir>", "the run folder, new or empty (default: a new one in ./brokerproof-runs)")
    .addOption(
      new Option("--runtime <name>", "where servers run (default: docker if an engine answers)").choices([
        "local",
        "docker",
      ]),
    );
