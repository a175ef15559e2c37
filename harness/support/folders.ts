import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** The working folder and those above it, up to the first that has one of `markers`. If none has, only the former. */
export function foldersUpTo(markers: readonly string[]): string[] {
  const folders: string[] = [];
  for (let folder = process.cwd(); !folders.includes(folder); folder = dirname(folder)) {
    folders.push(folder);
    if (markers.some((name) => existsSync(join(folder, name)))) return folders;
  }
  return [process.cwd()];
}
