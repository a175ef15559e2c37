// The host's side as it is on macOS: servers in containers, and no /proc.
import { afterAll, expect, test } from "@jest/globals";
import { execa } from "execa";
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withoutProc } from "../../harness/runtime/cleanup/testing.js";
import { whyNoDisks } from "../../harness/runtime/disk.js";
import { packagePath } from "../../harness/support/package.js";

const scratch = mkdtempSync(join(tmpdir(), "without-proc-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const asRoot = (await whyNoDisks()) ? test.skip : test;

asRoot.each([
  [[], "pass", 0],
  [["check-then-insert"], "fail", 1],
])(
  "verify pauses a consumer with the mistakes %j, gives a %s and leaves nothing",
  async (mistakes, outcome, status) => {
    const temporary = join(scratch, `${outcome}-tmp`);
    mkdirSync(temporary);
    const verify = [packagePath("dist/bin/brokerproof.js"), "verify", "--broker", "redis", "--window", "paused"];
    const database = ["--schema", "consumers/schema.sql", "--effects", "select event_id from payments"];
    const flags = ["--runtime", "docker", "--json", "--out", join(scratch, outcome)];
    const command = [
      process.execPath,
      ...verify,
      ...database,
      ...flags,
      "--",
      process.execPath,
      "consumers/redis.js",
      ...mistakes,
    ];
    const options = { cwd: packagePath("fixtures"), env: { TMPDIR: temporary }, reject: false };
    const { exitCode, stdout, stderr } = await execa(...withoutProc(command), options);
    expect(stderr).toContain("only Linux has network namespaces");
    expect(JSON.parse(stdout).cases.find(({ id }) => id.endsWith("/paused"))).toMatchObject({ outcome });
    expect(exitCode).toBe(status);
    expect(readdirSync(temporary)).toEqual([]);
  },
);
