import { expect, test } from "@jest/globals";
import { LIBRARIES, libraryId } from "../clients/libraries/index.js";

import { expectCaught, MISTAKES, runClients } from "./testing.js";

test.each(LIBRARIES.map(libraryId))("%s shows what is known of it, and nothing else", async (id) => {
  const { exitCode, unpassed } = await runClients([id]);
  expect(unpassed).toEqual([]);
  expect(exitCode).toBe(0);
});

test("the example driver keeps every promise", async () => {
  const { unpassed, table } = await runClients(["--broker", "redis", "--driver", "node examples/redis-driver.js"]);
  expect(unpassed).toEqual([]);
  expect(Object.values(table.own).slice(2).join()).toMatch(/^(kept \(\d\),?){8}$/);
});

test.each(MISTAKES.filter(({ isSlow }) => isSlow))("$caughtIn catches a driver that $what", expectCaught);
