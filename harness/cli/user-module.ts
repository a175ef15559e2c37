import { Console } from "node:console";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { createJiti } from "jiti";
import { messageOf, UsageError } from "../support/errors.js";
import { builtModule } from "../support/package.js";

// The copy that runs the cases is the one that defines them. A cache would be written into node_modules.
const loader = createJiti(import.meta.url, { alias: { brokerproof: builtModule("index") }, fsCache: false });

/** The default export of a JavaScript or TypeScript module of the user's. Without one, all that it exports. */
export async function defaultExportOf(path: string): Promise<unknown> {
  if (!existsSync(path)) throw new UsageError(`${path} doesn't exist`);
  // Standard output is for the result alone, whatever the module logs.
  globalThis.console = new Console(process.stderr);
  return loader.import(resolve(path), { default: true }).catch((error: unknown) => {
    throw new UsageError(`Can't load ${path}: ${messageOf(error)}`);
  });
}
