import { Console } from "node:console";
import { nodeDriver } from "./node-driver.js";
import { connectToHarness } from "./parent.js";
import type { NodeClientSpec } from "./protocol.js";

// Libraries log to the console, and standard output is the protocol's.
globalThis.console = new Console(process.stderr);

const driver = nodeDriver();
const [module, libraryPath] = process.argv.slice(2);

/** As a command, it is given its module and the library that this loads, so `open` brings only the options. */
function openOwn({ options }: { options: object }) {
  const spec = { module, options: { ...options, libraryPath } } as NodeClientSpec;
  return driver.open(spec);
}

connectToHarness({ offered: module ? { ...driver, open: openOwn } : driver });
