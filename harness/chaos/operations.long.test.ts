import { expect, test } from "@jest/globals";
import { brokerNamed } from "../brokers/index.js";
import { openRunner } from "../runner/testing.js";
import { chaosCase } from "./case.js";
import { rolesUnder } from "./schedule.js";

/** A torn file comes last, since a Pulsar cluster loses no disk after one. */
const KINDS = ["hold-request", "reassign", "add-partitions", "rolling-upgrade", "zone-loss", "damaged-file"];

// The catalogue's own test has Redis.
test.each(["kafka", "pulsar"])("%s holds through each of the finer faults that apply to it", async (broker) => {
  const { writer } = brokerNamed(broker).roles;
  const faults = KINDS.flatMap((kind, at) => {
    const roles = rolesUnder(undefined, kind, broker);
    return roles.length > 0
      ? { kind, role: roles.includes(writer) ? writer : roles[0], atMs: 3000 * at, forMs: 2000 }
      : [];
  });
  await using opened = await openRunner();
  const schedule = { format: 1, broker, durationMs: 0, eventsPerSecond: 100, faults };
  const { outcome, reason, chaos } = await opened.runner.run(chaosCase(schedule, "test", "run"));
  expect([outcome, reason]).toEqual(["pass", undefined]);
  expect(chaos.faults).toMatchObject(faults.map(({ kind }) => ({ kind, landed: true })));
});
