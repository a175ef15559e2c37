import { expect, test } from "@jest/globals";
import { execaNode } from "execa";
import { hasMicromamba } from "../../harness/runtime/install/conda.js";
import { hasApt } from "../../harness/runtime/install/debian.js";
import { packagePath } from "../../harness/support/package.js";

const HOUR_MS = 60 * 60_000;
/** Java sources with and without a compiler in the image, and the scripts that BusyBox has to run. */
const CASES = ["kafka/reply-lost/java-idempotent", "pulsar/transactions/pipeline", "redis/damaged-file/cut-tail"];

const canStartEngine = process.getuid() === 0 && hasApt() && hasMicromamba();

(canStartEngine ? test : test.skip)(
  "the contract, pulls and a case of each broker pass on rootless Podman, in images like the makers'",
  async () => {
    const tests = ["harness/runtime/contract/", "docker/test/pulls"];
    const args = ["--engine", "podman", "--like-makers", ...CASES, "--tests", ...tests];
    const { all, exitCode } = await execaNode(packagePath("dist/docker/test/main.js"), args, {
      all: true,
      reject: false,
      nodeOptions: [],
    });
    expect(all).toMatch(/^[1-9]\d* passed, 0 failed/m);
    expect(exitCode).toBe(0);
  },
  HOUR_MS,
);
