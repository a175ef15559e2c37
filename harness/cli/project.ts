import { dirname } from "node:path";
import { Option, type Command } from "commander";
import { withoutCredentials } from "../config/from.js";
import type { ProjectCommand } from "../project/messages.js";
import { UsageError } from "../support/errors.js";
import { keepSecret } from "../support/masking.js";
import { secretsOf, shownCommand } from "../verify/secrets.js";
import { withoutValue } from "./config-options.js";
import { fromFolder, isRecord, parametersOf, readKeys, takesAssignments, type Parameter } from "./option-keys.js";
import type { LiveOptions } from "./options.js";
import { findProjectFile, loadProjectFile } from "./project-file.js";

type Texts = Map<Parameter, string[]>;

export interface ProjectWords {
  /** The command line, after the command's name. */
  words: string[];
  fromProject?: LiveOptions["fromProject"];
}

const flagsIn = (texts: Texts): string[] =>
  [...texts].flatMap(([option, values]) =>
    option instanceof Option ? values.map((value) => `--${option.name()}${option.required ? `=${value}` : ""}`) : [],
  );

/** `words` may end with `--` or have arguments of their own, but then `texts` has none. */
function around(words: readonly string[], texts: Texts): string[] {
  const operands = [...texts].flatMap(([parameter, values]) => (parameter instanceof Option ? [] : values));
  const end = operands.length === 0 || words.includes("--") ? [] : ["--"];
  return [...flagsIn(texts), ...words, ...end, ...operands];
}

function inWords(key: string, parameter: Parameter, values: readonly string[]): string {
  if (!(parameter instanceof Option)) return `${key}: ${shownCommand(values.map(withoutCredentials))}`;
  const shown = values.map(key === "var" ? withoutValue : withoutCredentials);
  return shownCommand(shown.flatMap((value) => [`--${parameter.name()}`, ...(parameter.required ? [value] : [])]));
}

const nameIn = (assignment: string): string => assignment.replace(/=.*/s, "").trim();

/** A function's keys as a command line. `named` has also those that add nothing to it, such as an empty list. */
function wordsOfCall(command: Command, keys: unknown): { words: string[]; named: Texts } {
  const where = `${command.name()}()`;
  const { project, ...others } = isRecord(keys) ? keys : {};
  const named = readKeys(command, isRecord(keys) ? others : keys, where);
  if (project === undefined) return { named, words: around([], named) };
  if (project !== false && typeof project !== "string")
    throw new UsageError(`${where}, "project": Give a file or false.`);
  return { named, words: around([project === false ? "--no-project" : `--project=${project}`], named) };
}

/** Files apply on top of a running cluster, so the project's would hide the very settings that `--from` asks about. */
function refuseFilesOverCluster(path: string, section: unknown): void {
  if (isRecord(section) && section.from !== undefined) return;
  throw new UsageError(
    `The "files" of ${path} would hide the running cluster's own settings. ` +
      "Name the files that you want on top of --from, or give --no-project.",
  );
}

/**
 * Puts the project file's options under those of a command line, or of a function's `keys`, and says what came from
 * the file. It uses `command` up.
 */
export async function withProjectOptions(command: Command, args: string[], keys?: unknown): Promise<ProjectWords> {
  const { words, named } = keys === undefined ? { words: args, named: new Map() } : wordsOfCall(command, keys);
  const { operands, unknown } = command.parseOptions(words);
  if (unknown.includes("--help") || unknown.includes("-h")) return { words };
  const { project } = command.opts<LiveOptions>();
  const path = project ?? findProjectFile();
  if (path === false || path === undefined) return { words };
  const section = (await loadProjectFile(path))[command.name() as ProjectCommand];
  if (section === undefined) {
    if (project !== undefined) throw new UsageError(`${path} has no "${command.name()}"`);
    return { words };
  }

  const folder = dirname(path);
  const hasOwnCommand = isRecord(section) && section.command !== undefined && operands.length === 0;
  // The paths in a command are relative to the file too.
  const filled = hasOwnCommand && folder !== "." ? { ...section, cwd: section.cwd ?? "." } : section;
  const written = readKeys(command, filled, `${path}: ${command.name()}`);
  keepSecret(
    secretsOf(
      [...written].flatMap(([own, values]) => (own instanceof Option ? [] : values)),
      process.env,
    ),
  );

  const used: Texts = new Map();
  const [lines, overridden]: [string[], string[]] = [[], []];
  for (const [key, parameter] of parametersOf(command)) {
    const values = written.get(parameter)?.map((text) => fromFolder(folder, parameter, text)) ?? [];
    const isFlagged = parameter instanceof Option ? command.getOptionValueSource(key) === "cli" : operands.length > 0;
    let kept = isFlagged || named.has(parameter) ? [] : values;
    if (takesAssignments(parameter)) {
      const flagged = ((command.getOptionValue(key) ?? []) as string[]).map(nameIn);
      kept = values.filter((assignment) => !flagged.includes(nameIn(assignment)));
    }
    if (key === "files" && kept.length > 0 && command.getOptionValueSource("from") === "cli") {
      refuseFilesOverCluster(path, section);
    }
    const dropped = values.filter((value) => !kept.includes(value));
    if (kept.length > 0) lines.push(inWords(key, parameter, kept));
    if (dropped.length > 0) overridden.push(`Overridden: ${inWords(key, parameter, dropped)}`);
    used.set(parameter, kept);
  }
  return {
    words: around(words, used),
    fromProject: { title: `Options from ${path}`, lines: [...lines, ...overridden] },
  };
}
