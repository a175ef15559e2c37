import { POSTGRES } from "../runtime/install/postgres.js";
import { TOXIPROXY } from "../runtime/install/toxiproxy.js";
import type { Capability, Program } from "../runtime/program.js";
import type { Runtime } from "../runtime/runtime.js";
import { nodesOf } from "../runtime/topology.js";
import type { Progress } from "../support/progress.js";
import type { Case } from "./case.js";

export function needsOf({ cluster }: Pick<Case, "cluster">): { programs: Program[]; capabilities: Capability[] } {
  const nodes = nodesOf(cluster);
  const upgrades = nodes.flatMap(({ program: from, upgradesTo: to }) => (to ? { title: "an upgrade", from, to } : []));
  return {
    programs: [...nodes.map((node) => node.program), ...upgrades.map(({ to }) => to)],
    capabilities: [
      ...(cluster.needs ?? []),
      ...upgrades.slice(0, 1),
      ...(nodes.some((node) => node.ownDisk) ? (["power-loss"] as const) : []),
    ],
  };
}

/** Why this machine can't run the case, or undefined if it can. */
export async function reasonToSkip(definition: Case, runtime: Runtime): Promise<string | undefined> {
  const reasons = await Promise.all(needsOf(definition).capabilities.map((capability) => runtime.lacks(capability)));
  const driver = await definition.driver?.inspect();
  return reasons.find((reason) => reason !== undefined) ?? (driver?.state === "missing" ? driver.how : undefined);
}

export const FOR_EVERY_CASE = [TOXIPROXY, POSTGRES];

/** Installs what those of the cases need that can run here, and nothing else. */
export async function provideFor(cases: readonly Case[], runtime: Runtime, progress: Progress): Promise<void> {
  const runnable: Case[] = [];
  for (const definition of cases) if (!(await reasonToSkip(definition, runtime))) runnable.push(definition);
  const needs = runnable.map(needsOf).flatMap(({ programs, capabilities }) => [...programs, ...capabilities]);
  if (needs.length === 0) return;
  const together = [...FOR_EVERY_CASE.map((program) => [program]), needs];
  const provided = together.map((each) => runtime.provide(each, progress));
  // All settle before a failure is thrown, so that nothing is still installing once it is reported.
  await Promise.allSettled(provided);
  for (const each of provided) await each;
  for (const { cluster } of runnable) await cluster.installClient?.(progress);
  for (const { driver } of runnable) await driver?.install(progress);
}
