import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { z } from "zod";
import { PROJECT_COMMANDS, type ProjectCommand } from "../project/messages.js";
import { UsageError } from "../support/errors.js";
import { foldersUpTo } from "../support/folders.js";
import { readJsonFile } from "../support/json.js";
import { keysIn } from "./option-keys.js";
import { defaultExportOf } from "./user-module.js";

export const PROJECT_FILE = "brokerproof.config.ts";
const NAMES = ["ts", "mts", "cts", "js", "mjs", "cjs", "json"].map((ending) => PROJECT_FILE.replace(/ts$/, ending));

export function projectFileIn(folder: string): string | undefined {
  const found = NAMES.map((name) => relative(".", join(folder, name))).filter((path) => existsSync(path));
  if (found.length > 1) throw new UsageError(`Keep only one of ${found.join(" and ")}.`);
  return found[0];
}

/** The file is code, so it is looked for above this folder only inside the same package or repository. */
export function findProjectFile(): string | undefined {
  for (const folder of foldersUpTo(["package.json", ".git"])) {
    const path = projectFileIn(folder);
    if (path) return path;
  }
  return undefined;
}

export async function loadProjectFile(path: string): Promise<Partial<Record<ProjectCommand, unknown>>> {
  const content = path.endsWith(".json") ? readJsonFile(path, "JSON", z.unknown()) : await defaultExportOf(path);
  return keysIn(content, PROJECT_COMMANDS, path);
}
