import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, UsageError } from "../support/errors.js";
import { RESULT_FORMAT, runResult, type RunResult } from "./result.js";
import { historyPath, resultPath } from "./run-folder.js";

export async function readRunResult(folder: string): Promise<RunResult> {
  const path = resultPath(folder);
  let json: { format?: unknown } | null;
  try {
    json = JSON.parse(new TextDecoder().decode(await readFile(path))) as typeof json;
  } catch (error) {
    throw new UsageError(`Can't read ${path}: ${messageOf(error)}`);
  }
  if (typeof json?.format === "number" && json.format > RESULT_FORMAT) {
    throw new UsageError(`${path} has format ${json.format}; use a newer brokerproof`);
  }
  const { data, error } = runResult.safeParse(json);
  if (!data) {
    const [first] = error.issues.map((issue) => `"${issue.path.join(".")}": ${issue.message}`);
    throw new UsageError(`${path} is not a brokerproof result: ${first ?? ""}`);
  }
  const seen = new Set<string>();
  for (const { id } of data.cases) {
    const leavesFolder = id.split(/[/\\]/).some((part) => ["", ".", ".."].includes(part));
    if (leavesFolder) throw new UsageError(`${path}: the case id "${id}" is not a folder inside the run`);
    if (seen.has(id)) throw new UsageError(`${path} lists ${id} twice`);
    seen.add(id);
  }
  return data;
}

/** The ids of the cases that have a history in the folder, whatever result.json says. */
export async function recordedCaseIds(folder: string): Promise<string[]> {
  const below = async (id: string, depth: number): Promise<string[]> => {
    if (depth === 0) return existsSync(historyPath(folder, id)) ? [id] : [];
    const folders = (await readdir(join(folder, id), { withFileTypes: true })).filter((entry) => entry.isDirectory());
    return (await Promise.all(folders.map(({ name }) => below(id ? `${id}/${name}` : name, depth - 1)))).flat();
  };
  return (await below("", 3)).sort();
}
