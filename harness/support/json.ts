import { isUtf8 } from "node:buffer";
import type { z } from "zod";
import { messageOf, UsageError } from "./errors.js";
import { lackOfMemory } from "./heap.js";
import { readText } from "./text.js";
import { abridge, counted } from "./words.js";

/** Schemas and reports walk a value by recursion. */
export const MAX_DEPTH = 256;
/** A value is held twice: as parsed, and as the schema's copy. */
const HEAP_BYTES_PER_VALUE = 100;
const HEAP_BYTES_PER_BYTE = 2;

const [NEWLINE, QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('\n"\\,[]{}');

interface Survey {
  values: number;
  /** The first limit that the text passes. */
  excess?: { line: number; problem: string };
}

/** Measures JSON without building it, since `JSON.parse` can't be stopped. */
export function surveyJson(bytes: Buffer, mostObjects = Infinity): Survey {
  let [line, depth, objects, values] = [1, 0, 0, 1];
  const passing = (problem: string): Survey => ({ values, excess: { line, problem } });
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
      values++;
      if (++depth > MAX_DEPTH) return passing(`is nested deeper than the limit of ${MAX_DEPTH} levels`);
      if (++objects > mostObjects) return passing(`passes the limit of ${counted(mostObjects)} objects and lists`);
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) depth--;
    else if (byte === COMMA) values++;
    else if (byte === NEWLINE) line++;
  }
  return { values };
}

/** A kind of JSON file. */
export interface JsonFormat<T> {
  /** As in "a schedule". */
  noun: string;
  /** The newest that can be read, if its files have a `format` number. */
  format?: number;
  schema: z.ZodType<T>;
  mostObjects: number;
}

/** Whatever is wrong with the file is a UsageError that names it. */
export function parseJsonFile<T>(path: string, bytes: Buffer, { noun, format, schema, mostObjects }: JsonFormat<T>): T {
  if (!isUtf8(bytes) || bytes.includes(0)) throw new UsageError(`${path} is not UTF-8; save it as UTF-8`);
  const { values, excess } = surveyJson(bytes, mostObjects);
  if (excess) throw new UsageError(`${path}: line ${excess.line} ${excess.problem}`);
  const lack = lackOfMemory(bytes.length * HEAP_BYTES_PER_BYTE + values * HEAP_BYTES_PER_VALUE);
  if (lack) throw new UsageError(`${path} ${lack}`);

  const refusal = (problem: string) => new UsageError(`${path} is not ${noun}: ${abridge(problem, 400)}`);
  const text = new TextDecoder().decode(bytes);
  let json: { format?: unknown } | null;
  try {
    json = JSON.parse(text) as typeof json;
  } catch (error) {
    throw refusal(withLine(messageOf(error), text));
  }
  if (typeof json?.format === "number" && json.format > (format ?? Infinity)) {
    throw new UsageError(`${path} has format ${json.format}; use a newer brokerproof`);
  }
  // zod would otherwise describe every fault of every item, in gigabytes.
  const firstFaultOnly: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };
  const parsed = schema.safeParse(json, firstFaultOnly);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw refusal([issue?.path.join("."), issue?.message].filter(Boolean).join(": "));
}

/** For a file that people write. */
export const readJsonFile = <T>(path: string, noun: string, schema: z.ZodType<T>): T =>
  parseJsonFile(path, Buffer.from(readText(path).content), { noun, schema, mostObjects: 100_000 });

/** V8 gives a position, or else quotes the text around the fault. */
const withLine = (message: string, text: string): string =>
  message
    .replace(/at position (\d+).*/, (_, at) => `on line ${text.slice(0, Number(at)).split("\n").length}`)
    .replace(/\s+/g, " ");
