import { existsSync, realpathSync } from "node:fs";
import { relative } from "node:path";
import { annotation } from "../runner/annotation.js";
import type { RunResult } from "../runner/result.js";
import { isInside } from "../support/text.js";
import { printable } from "../support/words.js";

const escaped = (text: string, special: RegExp): string =>
  text.replace(special, (character) => encodeURIComponent(character));

/** GitHub knows a file by its path in the repository, and not by a link to it. */
function pathIn(workspace: string, file: string | undefined): string | undefined {
  if (file === undefined || ![workspace, file].every(existsSync)) return undefined;
  const [root, path] = [realpathSync(workspace), realpathSync(file)];
  return isInside(root, path) ? relative(root, path) : undefined;
}

/** The lines that make GitHub Actions show a run's annotations on a pull request. */
export function workflowCommands({ validation }: Pick<RunResult, "validation">, workspace = "."): string[] {
  const annotations = annotation.array().parse(validation?.annotations ?? []);
  return annotations.map(({ level, title, message, file, line }) => {
    const path = pathIn(workspace, file);
    const properties = Object.entries({ file: path, line: path && line, title }).flatMap(([name, value]) =>
      value ? `${name}=${escaped(printable(String(value)), /[%:,]/g)}` : [],
    );
    return `::${level} ${properties.join(",")}::${escaped(message.split("\n").map(printable).join("\n"), /[%\n]/g)}`;
  });
}
