// A command's flags and arguments as the keys of an object. All that is known of a key is read from its flag.
import { isAbsolute, join, relative } from "node:path";
import { Option, type Argument, type Command } from "commander";
import { closest, distance } from "fastest-levenshtein";
import { messageOf, UsageError } from "../support/errors.js";
import { abridge } from "../support/words.js";

/** With `explain` or `plan`, a command tests nothing and exits 0. The others say how it is called. */
const ONLY_FLAGS = ["explain", "plan", "json", "verbose", "project"];

export type Parameter = Option | Argument;

export const parametersOf = (command: Command): Map<string, Parameter> =>
  new Map<string, Parameter>(
    [
      ...command.registeredArguments.map((argument) => [argument.name(), argument] as const),
      ...command.options.map((option) => [option.attributeName(), option] as const),
    ].filter(([key]) => !ONLY_FLAGS.includes(key)),
  );

export const takesAssignments = (parameter: Parameter): boolean =>
  parameter instanceof Option && /<\w+=\w+>/.test(parameter.flags);

/** By its tag, since it may come from another realm. */
export const isRecord = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === "[object Object]";

/** Refuses anything but an object with some of the `known` keys. `where` begins the message. */
export function keysIn(value: unknown, known: readonly string[], where: string): Record<string, unknown> {
  if (!isRecord(value)) throw new UsageError(`${where} must be an object with some of: ${known.join(", ")}`);
  const unknown = Object.keys(value).find((key) => !known.includes(key));
  if (unknown === undefined) return Object.fromEntries(Object.entries(value).filter(([, own]) => own !== undefined));
  const key = abridge(unknown);
  if (ONLY_FLAGS.includes(key)) throw new UsageError(`${where}: "${key}" is only for the command line, as --${key}`);
  const nearest = closest(key, known);
  const isNear = distance(key, nearest) <= Math.max(2, key.length / 3);
  const hint = isNear ? `Did you mean "${nearest}"?` : `Choose from: ${known.join(", ")}`;
  throw new UsageError(`${where}: unknown key "${key}". ${hint}`);
}

function textsOf(option: Option, value: unknown): string[] {
  if (takesAssignments(option) && isRecord(value)) {
    return Object.entries(value).map(([name, own]) => {
      if (!["string", "number", "boolean"].includes(typeof own)) throw new Error(`${name} has no plain value.`);
      return `${name}=${String(own)}`;
    });
  }
  return [value].flat().map((item) => {
    if (typeof item !== "string" && typeof item !== "number") throw new Error("Give text or a number.");
    return String(item);
  });
}

/** The texts that a parameter would get on the command line. A switch that is on has one, which is empty. */
function valuesOf(parameter: Parameter, value: unknown): string[] {
  if (!(parameter instanceof Option)) {
    if (Array.isArray(value) && value.every((item) => typeof item === "string")) return value;
    throw new Error("Give a list of strings, one for each argument.");
  }
  if (!parameter.required) {
    if (typeof value !== "boolean") throw new Error("Give true or false.");
    return value === parameter.negate ? [] : [""];
  }
  const texts = textsOf(parameter, value);
  const parsed = texts.reduce<unknown>((earlier, text) => parameter.parseArg?.(text, earlier) ?? text, undefined);
  if (texts.length > 1 && !Array.isArray(parsed)) throw new Error("Give one value, not a list.");
  // As a number, the version 4.10 would be 4.1.
  if (typeof value === "number" && typeof parsed === "string") throw new Error("Give it as text, in quotes.");
  return texts;
}

/** Each key's texts, checked as its flag checks them. */
export function readKeys(command: Command, keys: unknown, where: string): Map<Parameter, string[]> {
  const parameters = parametersOf(command);
  const given = keysIn(keys, [...parameters.keys()], where);
  const read = new Map<Parameter, string[]>();
  for (const [key, parameter] of [...parameters].filter(([name]) => name in given)) {
    try {
      read.set(parameter, valuesOf(parameter, given[key]));
    } catch (error) {
      throw new UsageError(`${where}, "${key}": ${messageOf(error)}`);
    }
  }
  return read;
}

/** A parameter takes a path if its help says so: `<file>`, `<dir>`, `[files...]` or `<name[=file]>`. */
export function fromFolder(folder: string, parameter: Parameter, text: string): string {
  const moved = (path: string) => (path === "" || isAbsolute(path) ? path : relative(".", join(folder, path)) || ".");
  const usage = parameter instanceof Option ? parameter.flags : `<${parameter.name()}>`;
  if (usage.includes("[=file]")) return text.replace(/(?<==).*/s, moved);
  // A URL in a file's place is refused later, without its password.
  return /<(files?|dir)>/.test(usage) && text !== "-" && !text.includes("://") ? moved(text) : text;
}
