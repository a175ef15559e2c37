import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chooseRuntime } from "../runtime/choose.js";
import { Runner } from "./runner.js";

/** A runner on the chosen runtime, whose servers and run folder go when it is disposed of. */
export async function openRunner(jobs = 1) {
  const folder = mkdtempSync(join(tmpdir(), "brokerproof-test-"));
  const { runtime } = await chooseRuntime();
  const runner = new Runner({ runtime, folder, jobs, rerun: () => "" });
  return {
    runner,
    runtime,
    folder,
    async [Symbol.asyncDispose]() {
      await runner.close("test");
      rmSync(folder, { recursive: true });
    },
  };
}
