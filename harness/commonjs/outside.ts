import { Module } from "node:module";
import { builtModule } from "../support/package.js";

/** Node can `require` an ES module, but Jest's own `require` can't. This loads one with Node's, outside Jest's sandbox. */
export function requireOutside(path: string): unknown {
  const file = builtModule(path);
  return new Module(file).require(file);
}
