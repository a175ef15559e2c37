import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { execa } from "execa";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { silently } from "../../../support/progress.js";
import { AIOKAFKA } from "./aiokafka.js";

const usualCache = process.env.BROKERPROOF_CACHE;
let cache: string;

beforeAll(async () => {
  process.env.BROKERPROOF_CACHE = cache = await mkdtemp(join(tmpdir(), "brokerproof-pypi-"));
});

afterAll(async () => {
  process.env.BROKERPROOF_CACHE = usualCache ?? "";
  await rm(cache, { recursive: true });
});

const filesInCache = async () => (await readdir(cache, { recursive: true })).sort();

test("the version that is named is installed, and its driver refuses an unknown setting and writes nothing", async () => {
  const driver = AIOKAFKA.driver("0.12.0");
  expect(await driver.inspect()).toMatchObject({ state: "installable" });
  expect(await filesInCache()).toEqual([]);

  const { command, env } = await driver.install(silently);
  const installed = await filesInCache();
  expect(installed).toContainEqual(expect.stringContaining("aiokafka-0.12.0.dist-info"));

  const [file, ...args] = command;
  const options = { role: "producer", topic: "orders", servers: [], settings: { no_such_setting: 1 } };
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "open", params: { options } })}\n`;
  const running = execa(file, args, { env, extendEnv: false });
  running.stdin.write(input);
  running.stdout.once("data", () => running.stdin.end());
  expect((await running).stdout).toMatch(/"error".*no_such_setting/);

  expect(await filesInCache()).toEqual(installed);
  expect(await driver.inspect()).toMatchObject({ state: "installed", version: "0.12.0" });
});

test("a version that doesn't exist is named in the error", async () => {
  await expect(AIOKAFKA.driver("0.0.999").install(silently)).rejects.toThrow(
    /^Can't install aiokafka 0\.0\.999 from PyPI\.[^]*No matching distribution/,
  );
});
