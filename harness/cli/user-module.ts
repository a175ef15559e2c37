import { Console } from "node:console";
import { existsSync } from "node:fs";
import { register } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf, UsageError } from "../support/errors.js";
import { builtModule } from "../support/package.js";

let hasHooks = false;

/** The default export of a JavaScript or TypeScript module of the user's. */
export async function defaultExportOf(path: string): Promise<unknown> {
  if (!existsSync(path)) throw new UsageError(`${path} doesn't exist`);
  if (!hasHooks) {
    // Standard output is for the result alone, whatever the module logs.
    globalThis.console = new Console(process.stderr);
    register(pathToFileURL(builtModule("cli/case-file-hooks")));
    hasHooks = true;
  }
  const loaded = (await import(pathToFileURL(resolve(path)).href).catch((error: unknown) => {
    throw new UsageError(`Can't load ${path}: ${messageOf(error)}`);
  })) as { default?: unknown };
  return loaded.default;
}
