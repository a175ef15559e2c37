import { silently } from "../../support/progress.js";
import type { CommandClientSpec, DriverOptions } from "../protocol.js";
import type { Library } from "./library.js";

export const driverOf = (library: Library, version = library.version) => library.driver(version ?? "");

/** The run installed the driver before its case began. */
export const libraryClient = async (
  driver: ReturnType<Library["driver"]>,
  options: DriverOptions,
): Promise<CommandClientSpec> => ({ ...(await driver.install(silently)), options });

export const assignmentsOf = (settings: DriverOptions["settings"]): string[] =>
  Object.entries(settings).map(([key, value]) => `${key}=${typeof value === "string" ? value : JSON.stringify(value)}`);

export function usageInWords(
  { packageName }: Library,
  version: string | undefined,
  settings: DriverOptions["settings"],
) {
  const shown = assignmentsOf(settings);
  if (version === undefined) return packageName;
  return `${packageName} ${version} ${shown.length > 0 ? `with ${shown.join(", ")}` : "on its defaults"}`;
}
