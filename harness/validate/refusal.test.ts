import { expect, test } from "@jest/globals";
import { join } from "node:path";
import { startBrokerproof } from "../cli/testing.js";
import { assess, folderWith } from "../config/testing.js";
import { refusalOfPromises, unjudgeableIn } from "./refusal.js";

const FILES = { "redis.conf": "appendonly yes\n" };
const redis = (require, ...set) => assess(FILES, { set: ["sentinels=3", ...set], require });

test("promises that can't be judged are inconclusive before a cluster starts, and stay so", async () => {
  using folder = folderWith(FILES);
  const [config, out] = ["redis.conf", "run"].map((name) => join(folder.path, name));
  const flags = ["--nodes=3", "--set=sentinels=3", "--require=zone-loss,transactions", "--json", "--out", out];
  const { exitCode, stdout } = await startBrokerproof(["validate", config, ...flags]);
  const { runtime, validation } = JSON.parse(stdout);
  expect({ exitCode, runtime }).toEqual({ exitCode: 3, runtime: "none" });
  expect(validation.promises.map(({ outcome, reason }) => `${outcome}: ${reason}`).sort()).toEqual([
    expect.stringContaining("inconclusive: Redis Streams has no transactions"),
    expect.stringMatching(/^inconclusive: .*--set zones=a,b,c/),
  ]);
  expect(await startBrokerproof(["check", out])).toMatchObject({ exitCode: 3 });
});

test("beside a promise that can be judged, the faults still run", async () => {
  const assessment = await redis(["no-loss", "zone-loss"]);
  expect(unjudgeableIn([assessment])).toMatchObject([{ promise: "zone-loss" }]);
  expect(refusalOfPromises([assessment])).toBeUndefined();
});

test("zones that are known, even unsafe ones, are put to the test", async () => {
  const known = await redis(["zone-loss"], "zones=a,a,a", "metadata-zones=a,b,c");
  expect(refusalOfPromises([known])).toBeUndefined();
  expect(refusalOfPromises([await redis(["zone-loss"]), known])).toBeUndefined();
});
