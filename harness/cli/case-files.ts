import { Option } from "commander";
import type { Case } from "../runner/case.js";
import { refuseMalformed, refuseUncontrolled } from "../runner/refuse.js";
import { UsageError } from "../support/errors.js";
import { defaultExportOf } from "./user-module.js";

export const casesOption = (): Option =>
  new Option("--cases <file>", "your own cases in place of the built-in ones; may be repeated").argParser(
    (path, earlier?: string[]) => [...(earlier ?? []), path],
  );

async function load(path: string): Promise<Case[]> {
  const exported = await defaultExportOf(path);
  const cases: unknown[] = Array.isArray(exported) ? exported.flat() : [];
  if (cases.length === 0) throw new UsageError(`${path} has no cases. End it with: export default defineCases(…)`);
  return cases.map((definition, index) => {
    refuseMalformed(definition, `${path}: case ${index + 1}`);
    return definition;
  });
}

/** The default exports of JavaScript or TypeScript modules. */
export async function loadCaseFiles(paths: readonly string[]): Promise<Case[]> {
  const cases: Case[] = [];
  for (const path of new Set(paths)) cases.push(...(await load(path)));
  refuseUncontrolled(cases);
  return cases;
}
