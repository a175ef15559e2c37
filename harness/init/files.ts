import { readdirSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../support/errors.js";
import { readText } from "../support/text.js";

const DEEPEST = 6;
/** What is installed, built or only for tests says nothing of what the project ships. */
const NOT_SHIPPED =
  /^(\..*|node_modules|vendor|dist|build|target|coverage|venv|brokerproof-runs|tests?|__tests__|fixtures|testdata)$/;

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // Such as a container's volume, which belongs to another user.
    return [];
  }
}

/** The files in the working folder and below it, the nearest first. Links are not followed. */
export function projectFiles(folders = ["."], depth = 0): string[] {
  if (folders.length === 0 || depth > DEEPEST) return [];
  const entries = folders.flatMap((folder) =>
    entriesOf(folder).flatMap((entry) =>
      NOT_SHIPPED.test(entry.name) ? [] : { entry, path: join(folder, entry.name) },
    ),
  );
  const below = entries.filter(({ entry }) => entry.isDirectory()).map(({ path }) => path);
  const files = entries.filter(({ entry }) => entry.isFile()).map(({ path }) => path);
  return [...files.sort(), ...projectFiles(below, depth + 1)];
}

/** Most of a project's files are none of ours, so one that is refused is passed over. */
export async function unlessRefused<T>(read: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

export const contentOf = async (path: string): Promise<string> =>
  (await unlessRefused(() => readText(path)))?.content ?? "";
