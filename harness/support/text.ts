import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { getStreamAsBuffer, MaxBufferError } from "get-stream";
import { messageOf, UsageError } from "./errors.js";

const MAX_FILE_BYTES = 5_000_000;
const TOO_LARGE = "it is over the limit of 5 MB";

/** A file, or a file's worth of text inside another. */
export interface Text {
  path: string;
  content: string;
  /** `file:line` of a line of `content`, counted from 1. */
  at: (line: number) => string;
  /** The file starts with a byte order mark, which is not part of `content`. */
  bom?: boolean;
}

export function readText(path: string): Text {
  let bytes: Buffer;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > MAX_FILE_BYTES) throw new Error(TOO_LARGE);
    bytes = readFileSync(path);
  } catch (error) {
    throw new UsageError(`Can't read ${path}: ${messageOf(error)}`);
  }
  return textOf(bytes, path);
}

/** A file, or standard input for `-`, whose folder is the working directory. */
export async function readTextOrInput(path: string): Promise<Text> {
  if (path !== "-") return readText(path);
  const name = "standard input";
  const bytes = await getStreamAsBuffer(process.stdin, { maxBuffer: MAX_FILE_BYTES }).catch((error: unknown) => {
    throw new UsageError(`Can't read ${name}: ${error instanceof MaxBufferError ? TOO_LARGE : messageOf(error)}`);
  });
  if (bytes.length === 0) throw new UsageError(`Can't read ${name}: it is empty. Did the command before it fail?`);
  return { ...textOf(bytes, name), path, at: (line) => `stdin:${line}` };
}

function textOf(bytes: Buffer, path: string): Text {
  if (bytes.includes(0)) throw new UsageError(`Can't read ${path}: it is binary or UTF-16. Save it as UTF-8.`);
  const content = bytes.toString();
  const bom = content.startsWith("\uFEFF");
  return { path, bom, content: content.slice(bom ? 1 : 0).replace(/\r\n?/g, "\n"), at: (line) => `${path}:${line}` };
}

export const isInside = (folder: string, path: string): boolean => {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
};

/** The path of what `owner` refers to, if that exists in the folder of `owner` or below it, links resolved. */
export function pathBeside(owner: string, reference: string): string | undefined {
  const folder = resolve(dirname(owner));
  const path = resolve(folder, reference);
  try {
    if (!isInside(folder, path) || !isInside(realpathSync(folder), realpathSync(path))) return undefined;
  } catch {
    return undefined;
  }
  return join(dirname(owner), relative(folder, path));
}

/** Reads a file that `owner` refers to, but only in the folder of `owner` or below it. */
export function readBeside(owner: string, reference: string): Text | undefined {
  const path = pathBeside(owner, reference);
  return path !== undefined && statSync(path).isFile() ? readText(path) : undefined;
}

/** The names in the folder of a file, sorted. Standard input has no folder. */
export const namesBeside = (owner: string): string[] => (owner === "-" ? [] : readdirSync(dirname(owner)).sort());

export const NOT_BESIDE = "it names no file inside this file's folder, and nothing outside is read";
