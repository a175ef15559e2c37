import { expect, test } from "@jest/globals";

import { expectCaught, MISTAKES, runClients } from "./testing.js";

test("redis-py repeats an event on its defaults, and keeps every promise at its safest", async () => {
  const { exitCode, table, unpassed } = await runClients(["redis-py"]);
  expect(unpassed).toEqual([]);
  expect(exitCode).toBe(0);
  expect(table.defaults).toMatchObject({ "No repeats": "repeats", Failover: "loses", Crash: "kept (1)" });
  expect(table.safest).toMatchObject({ "No repeats": "kept (8)", Failover: "kept (1)" });
});

test("kafkajs shows its known loss, and nothing new", async () => {
  const { exitCode, table, unpassed } = await runClients(["kafkajs"]);
  expect(unpassed).toEqual([]);
  expect(exitCode).toBe(0);
  expect(table.safest["No loss"]).toBe("loses: defect");
});

test.each(MISTAKES.filter(({ isSlow }) => !isSlow))("the self-test catches a driver that $what", expectCaught);

test("a library whose toolchain is missing is skipped, with the way to get it", async () => {
  const { exitCode, result } = await runClients(["redis/redis-py/defaults-crash"], { withoutToolchains: true });
  expect(exitCode).toBe(3);
  expect(result.cases.map(({ outcome }) => outcome)).toEqual(["skipped", "skipped"]);
  expect(result.cases[0].reason).toMatch(/needs Python .* apt-get install/);
});
