import { execaNode } from "execa";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { Runner } from "../dist/harness/runner/runner.js";
import { localRuntime } from "../dist/harness/runtime/local/index.js";
import { packagePath } from "../dist/harness/support/package.js";
import { cases } from "../dist/suites/index.js";

const EVERY = 7;

function requirePass({ id, outcome, reason }) {
  if (outcome !== "pass") throw new Error(`${id} was ${outcome}, so its time means nothing: ${reason}`);
}

/** Every seventh case, one after another and each on servers of its own, scaled up to all of them. */
export async function freshClusterEach(scratch, planFor = (plan) => plan) {
  const sample = cases.filter((_, at) => at % EVERY === Math.floor(EVERY / 2));
  const runtime = localRuntime();
  const startedAt = performance.now();
  for (const definition of sample) {
    const runner = new Runner({ runtime, folder: mkdtempSync(join(scratch, "fresh-")), jobs: 1, rerun: () => "" });
    const result = await runner.run({ ...definition, cluster: await planFor(definition.cluster) });
    await runner.close("bench");
    requirePass(result);
  }
  return ((performance.now() - startedAt) * cases.length) / sample.length;
}

export async function wholeMatrix() {
  const args = ["run", "--runtime", "local", "--json"];
  const { stdout, durationMs } = await execaNode(packagePath("dist/bin/brokerproof.js"), args, { reject: false });
  JSON.parse(stdout).cases.forEach(requirePass);
  return durationMs;
}
