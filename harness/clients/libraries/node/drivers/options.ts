import { createRequire } from "node:module";
import { basename } from "node:path";
import type { DriverOptions } from "../../../protocol.js";

export interface NodeDriverOptions extends DriverOptions {
  /** The package in the cache, in the version that was asked for. */
  libraryPath: string;
}

/** By its name, as an application would, since a path passes over the package's `exports`. */
export function loadLibrary({ libraryPath }: NodeDriverOptions): unknown {
  const require = createRequire(`${libraryPath}/`);
  return require((require("./package.json") as { name: string }).name);
}

/** These libraries pass over a name that they don't know, so a misspelt setting would test their defaults. */
export function knownSettings<Settings>(options: NodeDriverOptions, names: readonly (keyof Settings)[]): Settings {
  const unknown = Object.keys(options.settings).find((name) => !names.includes(name as keyof Settings));
  if (unknown === undefined) return options.settings as Settings;
  const driver = `${basename(options.libraryPath)}'s ${options.role} driver`;
  throw new Error(`${driver} has no setting named "${unknown}". It takes: ${names.join(", ")}`);
}

const SHORT_ENOUGH_MS = 5000;

/** No time-out is made longer, and one that a trial outlasts anyway stays as it is. */
export const shortenedMs = (ownMs: number, { timeoutMs = ownMs }: DriverOptions): number =>
  ownMs > SHORT_ENOUGH_MS ? Math.min(ownMs, timeoutMs) : ownMs;
