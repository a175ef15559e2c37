import { expect, test } from "@jest/globals";
import { execa } from "execa";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { builtModule } from "../../support/package.js";
import { condition, until } from "../../support/wait.js";
import { whyNoDisks } from "../disk.js";
import { familyOf, identify, isAlive } from "./processes.js";
import { withoutProc } from "./testing.js";

const HARNESS = `
  import { once } from "node:events";
  import { readdirSync } from "node:fs";
  const { startProcess } = await import(${JSON.stringify(builtModule("runtime/local/process"))});
  const service = await startProcess({ argv: ["sh", "-c", "sleep 600 & echo up; wait"], cwd: "/", env: process.env });
  await once(service.output, "data");
  const states = [await service.isPaused()];
  for (const step of ["pause", "resume", "pause"]) {
    await service[step]();
    states.push(await service.isPaused());
  }
  console.log(JSON.stringify({ inProc: readdirSync("/proc"), states }));`;

const asRoot = (await whyNoDisks()) ? test.skip : test;

asRoot(
  "with no /proc, a service is paused and resumed, and goes with its children when the harness is killed",
  async () => {
    const scratch = await mkdtemp(join(tmpdir(), "without-proc-"));
    const command = withoutProc([process.execPath, "--input-type=module", "-e", HARNESS]);
    const harness = execa(...command, { env: { TMPDIR: scratch }, reject: false, stderr: "inherit" });
    try {
      const { value } = await harness.iterable()[Symbol.asyncIterator]().next();
      expect(JSON.parse(value)).toEqual({ inProc: [], states: [false, true, false, true] });
      const family = familyOf(identify(harness.pid));
      // The harness, its reaper, the shell and its child.
      expect(family).toHaveLength(4);
      harness.kill("SIGKILL");
      await until(condition("nothing is left", async () => !family.some(isAlive) && !(await readdir(scratch)).length));
    } finally {
      harness.kill("SIGKILL");
      await rm(scratch, { recursive: true });
    }
  },
);
