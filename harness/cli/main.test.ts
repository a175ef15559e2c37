// Command lines that test nothing, and so must not exit 0.
import { afterAll, expect, test } from "@jest/globals";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageVersion } from "../support/package.js";
import { folderWith, startBrokerproof } from "./testing.js";

const scratch = mkdtempSync(join(tmpdir(), "brokerproof-main-"));
afterAll(() => rmSync(scratch, { recursive: true }));

test.each([
  ["validate server.properties --version 4.3.1", "--kafka-version"],
  ["chaos --broker redis -V", "unknown option '-V'"],
  ["verify --broker redis node consumer.js -h 127.0.0.1", "goes after --"],
])("%s is refused", async (line, message) => {
  const { exitCode, stderr } = await startBrokerproof(line.split(" "), { cwd: scratch });
  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining(message) });
});

test.each([
  ["--version", packageVersion("brokerproof")],
  ["validate server.properties -h", "Usage: brokerproof validate"],
])("%s answers", async (line, answer) => {
  const { exitCode, stdout } = await startBrokerproof(line.split(" "), { cwd: scratch });
  expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: expect.stringContaining(answer) });
});

test.each(["process.exit(0)", "process.exit(1)", "await new Promise(() => {})"])(
  "a config file with %s leaves the run inconclusive",
  async (statement) => {
    const cwd = folderWith(scratch, { "brokerproof.config.ts": `${statement};\nexport default {};` });
    const { exitCode, stderr } = await startBrokerproof(["validate", "redis.conf"], { cwd });
    expect({ exitCode, stderr }).toEqual({ exitCode: 3, stderr: expect.stringContaining("before the command") });
  },
);
