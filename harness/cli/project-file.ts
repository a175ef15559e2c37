import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { parseDocument } from "yaml";
import { z } from "zod";
import { PROJECT_COMMANDS, type ProjectCommand } from "../project/messages.js";
import { UsageError } from "../support/errors.js";
import { foldersUpTo } from "../support/folders.js";
import { readJsonFile } from "../support/json.js";
import { readText } from "../support/text.js";
import { keysIn } from "./option-keys.js";
import { defaultExportOf } from "./user-module.js";

export const PROJECT_FILE = "brokerproof.config.ts";
const ENDINGS = ["ts", "mts", "cts", "js", "mjs", "cjs", "json"];
const UNREAD_ENDINGS = ["yaml", "yml", "toml", "jsonc", "json5"];

export function projectFileIn(folder: string): string | undefined {
  const existing = (endings: readonly string[]) =>
    endings.map((ending) => relative(".", join(folder, PROJECT_FILE.replace(/ts$/, ending)))).filter(existsSync);
  const found = existing(ENDINGS);
  // Passed over, it would leave the run to test less than the file asks for.
  const [unread] = found.length === 0 ? existing(UNREAD_ENDINGS) : [];
  if (unread) throw new UsageError(`${unread} can't be read. Write it as one of: .${ENDINGS.join(", .")}`);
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

/** Of a key that is written twice, `JSON.parse` keeps the last and says nothing. JSON is YAML, whose parser does. */
function readJson(path: string): unknown {
  const content = readJsonFile(path, "JSON", z.unknown());
  const repeat = parseDocument(readText(path).content).errors.find(({ code }) => code === "DUPLICATE_KEY");
  if (repeat) throw new UsageError(`${path}:${repeat.linePos?.[0].line ?? 1} repeats a key. Keep only one.`);
  return content;
}

export async function loadProjectFile(path: string): Promise<Partial<Record<ProjectCommand, unknown>>> {
  const content = /\.json$/i.test(path) ? readJson(path) : await defaultExportOf(path);
  return keysIn(content, PROJECT_COMMANDS, path);
}
