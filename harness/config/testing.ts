import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parseDemands } from "../settings/promises.js";
import { Assessment } from "./assessment.js";
import { explanation } from "./explain.js";
import { loadCluster } from "./groups.js";
import { loadClusters, type ConfigFlags } from "./load.js";

/** Writes files into a new folder, which goes at the end of the scope. */
export function folderWith(files: Record<string, string>): { path: string } & Disposable {
  const path = mkdtempSync(join(tmpdir(), "brokerproof-config-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), content);
  }
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}

/** `--explain --json` of the files, with sources relative to their folder. `only` are given; the rest lie beside them. */
export async function explained(
  files: Record<string, string>,
  options: ConfigFlags & { only?: string[] } = {},
): Promise<ReturnType<typeof explanation>[]> {
  using folder = folderWith(files);
  const clusters = await loadClusters(
    (options.only ?? Object.keys(files)).map((name) => join(folder.path, name)),
    options,
  );
  const json = JSON.stringify(clusters.map(({ config }) => explanation(config)));
  return JSON.parse(json.replaceAll(`${folder.path}/`, "")) as ReturnType<typeof explanation>[];
}

/** The values of a cluster's settings and layout, by key. */
export const valuesOf = ({ settings, layout }: ReturnType<typeof explanation>): Record<string, string> =>
  Object.fromEntries(Object.entries({ ...settings, ...layout }).map(([key, { value }]) => [key, value]));

/** The files as `validate` would test them, on three nodes unless the flags say otherwise. */
export async function assess(files: Record<string, string>, flags: ConfigFlags): Promise<Assessment> {
  using folder = folderWith(files);
  const options = { nodes: 3, ...flags };
  const paths = Object.keys(files).map((name) => join(folder.path, name));
  return new Assessment((await loadCluster(paths, options)).config, parseDemands(options));
}
