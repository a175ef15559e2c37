import { afterAll, expect, test } from "@jest/globals";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startBrokerproof } from "../harness/cli/testing.js";
import { writeReports } from "../harness/report/write.js";
import { chooseRuntime } from "../harness/runtime/choose.js";
import { run } from "../harness/runtime/install/run.js";
import { UsageError } from "../harness/support/errors.js";
import { silently } from "../harness/support/progress.js";
import { Installs } from "../harness/runner/installs.js";
import { Runner } from "../harness/runner/runner.js";
import { cases } from "./index.js";

const scratch = mkdtempSync(join(tmpdir(), "installs-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const { runtime } = await chooseRuntime();
const quick = cases.find(({ id }) => id === "redis/worker-crash/no-inbox");
const slowToInstall = (installClient) => ({
  ...quick,
  id: "other/worker-crash/no-inbox",
  cluster: { ...quick.cluster, broker: "other", installClient },
});

function open(chosen, signal) {
  const folder = mkdtempSync(join(scratch, "run-"));
  const installs = new Installs(chosen, runtime, silently);
  const runner = new Runner({ runtime, folder, jobs: 1, installs, signal, rerun: () => "" });
  return { folder, runner, results: chosen.map((definition) => runner.run(definition)) };
}

test("the quickest broker has its result while another installs, whose failure keeps the run from passing", async () => {
  let fail;
  const installing = new Promise((_, reject) => (fail = reject));
  const { folder, runner, results } = open([slowToInstall(() => installing), quick]);
  expect(await results[1]).toMatchObject({ outcome: "pass" });

  fail(new UsageError("its download failed\nECONNREFUSED"));
  const result = await runner.close("run");
  const reason = "other could not be installed: its download failed";
  const expected = {
    outcome: "inconclusive",
    reason: `${reason}\nECONNREFUSED`,
    cases: [{ outcome: "inconclusive", reason }, { outcome: "pass" }],
  };
  expect(result).toMatchObject(expected);
  await writeReports(folder, result);
  const { exitCode, stdout } = await startBrokerproof(["check", folder]);
  expect({ exitCode, stdout }).toEqual({ exitCode: 3, stdout: expect.stringContaining(reason) });
});

test("an interrupted run ends the install that is under way, and later ones still work", async () => {
  const interrupted = new AbortController();
  const endless = () => {
    const step = run("sleep", ["3600"]);
    interrupted.abort(new Error("the run was interrupted"));
    return step;
  };
  const { runner } = open([slowToInstall(endless)], interrupted.signal);
  expect(await runner.close("run")).toMatchObject({
    cases: [{ outcome: "inconclusive", reason: "the run was interrupted" }],
  });
  expect(await run("echo", ["later"])).toBe("later");
});

test("where no broker can be installed, there is nothing to start, and the cause is thrown", async () => {
  const cause = new UsageError("its download failed");
  await expect(new Installs([slowToInstall(() => Promise.reject(cause))], runtime, silently).first()).rejects.toBe(
    cause,
  );
});
