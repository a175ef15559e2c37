import { afterAll, expect, test } from "@jest/globals";
import { brokerNamed } from "../brokers/index.js";
import { historyPath } from "../runner/run-folder.js";
import { openRunner } from "../runner/testing.js";
import { judgeFile } from "../runner/verdict.js";
import { CATALOGUE } from "./catalogue.js";
import { rolesFor } from "./kind.js";

const opened = await openRunner(2);
afterAll(() => opened[Symbol.asyncDispose]());

const { chaos, roles } = brokerNamed("redis");
const lacksDisks = await opened.runtime.lacks("power-loss");

/** The primary's failover would only add seconds. */
const roleFor = (kind) => rolesFor(kind, roles).find((role) => role !== "primary");

const setupFor = (kind) => {
  const safe = chaos.underLoad(chaos.safe(kind.needsOwnDisks));
  return kind.upgrades ? { ...safe, cluster: chaos.upgradable(safe.cluster) } : safe;
};

// Those that Redis lacks are landed by their rows of the matrix, and by chaos/operations.long.test.ts.
for (const kind of CATALOGUE.filter(roleFor)) {
  (kind.needsOwnDisks && lacksDisks ? test.skip : test.concurrent)(
    `${kind.name} lands under load, and heals`,
    async () => {
      const id = `redis/catalogue/${kind.name}`;
      const result = await opened.runner.run({
        ...setupFor(kind),
        id,
        expect: [],
        recoveryMs: 120_000,
        tolerate: { "duplicate-event": "a send whose answer was lost is sent again" },
        handling: { inbox: "same-transaction" },
        async story(run) {
          if (kind.needsTap) await run.startTap();
          const publisher = await run.startApplication({ workers: 2 });
          const load = run.startLoad(publisher);
          await load.untilMoreAcked(5);
          await (await run.inject(run.aim(kind.name, roleFor(kind)))).prove();
          await run.finish();
        },
      });
      expect([result.outcome, result.reason]).toEqual(["pass", undefined]);
      const { faults } = await judgeFile(historyPath(opened.folder, id));
      expect(faults).toMatchObject([{ name: kind.name, proof: expect.any(String), healedAt: expect.any(Number) }]);
    },
  );
}
