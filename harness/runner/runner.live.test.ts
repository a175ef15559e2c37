import { expect, test } from "@jest/globals";
import { condition, redis } from "../index.js";
import { openRunner } from "./testing.js";

test("cases that spoil their cluster run side by side, though their settings are equal", async () => {
  await using opened = await openRunner(2);
  const begun = new Set();
  async function story(run) {
    begun.add(run.cluster);
    await run.until(condition("both have begun", () => begun.size === 2));
    await run.finish();
  }
  const run = (id) => opened.runner.run({ id, cluster: redis(), expect: [], spoilsCluster: true, story });
  const results = await Promise.all(["redis/lanes/one", "redis/lanes/two"].map(run));
  expect(results.map(({ ended }) => ended)).toEqual([true, true]);
});
