import { statSync } from "node:fs";
import type { ClusterConfig, Scope } from "../settings/model.js";

export interface FilePlace {
  file: string;
  line: number;
}

/** Where a setting's source is, unless it is a flag, a default, standard input or a running cluster. */
export function placeOfSource(source: string): FilePlace | undefined {
  const [, file, line] = /^(.+):(\d+)$/s.exec(source) ?? [];
  if (file === undefined || !statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  return { file, line: Number(line) };
}

/** The settings of a scope that are written in a file as they are, with their places. */
export const writtenIn = ({ settings }: ClusterConfig, scope: Scope): (FilePlace & { key: string })[] =>
  settings.flatMap(({ key, source, ...setting }) => {
    const place = setting.scope === scope && !setting.because ? placeOfSource(source) : undefined;
    return place ? { ...place, key } : [];
  });
