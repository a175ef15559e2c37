import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);
const packageRoot = dirname(require.resolve("brokerproof/package.json"));

/** A file that ships with brokerproof. Never write there. */
export const packagePath = (...parts: string[]): string => join(packageRoot, ...parts);

/** The built form of a module under harness/, for child processes, which can't load TypeScript. */
export const builtModule = (path: string): string => packagePath("dist", "harness", `${path}.js`);

export const packageVersion = (name: string): string =>
  (require(`${name}/package.json`) as { version: string }).version;

/** The name is not ours on npm's registry, and where the package is missing, plain `npx` would fetch what has it. */
export const INSTALLED_COMMAND = "npx --no-install brokerproof";
