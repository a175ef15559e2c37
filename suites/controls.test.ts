import { expect, test } from "@jest/globals";
import { BROKER_NAMES } from "../harness/brokers/index.js";
import { Assessment } from "../harness/config/assessment.js";
import { loadCluster } from "../harness/config/groups.js";
import { BROKEN_BY, parseDemands } from "../harness/settings/promises.js";
import { packagePath } from "../harness/support/package.js";
import { CONFIGS } from "../harness/validate/configs/testing.js";
import { cases } from "./index.js";

const FILES = {
  kafka: ["kafka/server.properties", { kafkaVersion: "4.3.1", set: ["enable.auto.commit=false"] }],
  pulsar: ["pulsar/broker.conf", { nodes: 3, set: ["brokers=2", "metadata-nodes=3"] }],
  redis: ["redis/redis.conf", { nodes: 3, set: ["sentinels=3"] }],
};

async function scenariosOf(broker) {
  const [file, flags] = FILES[broker];
  const { config } = await loadCluster([packagePath("fixtures/configs", file)], flags);
  return new Assessment(config, parseDemands()).rig.scenarios;
}

test.each(BROKER_NAMES)(
  "%s: each scenario's control tells that very scenario, and expects its damage",
  async (broker) => {
    const uncontrolled = (await scenariosOf(broker)).filter(({ name, control, threatens }) => {
      const unsafe = cases.find(({ id }) => id === control);
      const [, , { by, broken } = {}] = CONFIGS.find(([config]) => config === control) ?? [];
      const damage = threatens.flatMap((promise) => BROKEN_BY[promise]);
      if (unsafe) return !(unsafe.scenario === name && unsafe.expect.some((anomaly) => damage.includes(anomaly)));
      return !(by === name && threatens.includes(broken));
    });
    expect(uncontrolled.map(({ name }) => name)).toEqual([]);
  },
);

test.each(BROKER_NAMES)("%s: each promise that it offers has a config that fails it", async (broker) => {
  const offered = new Set((await scenariosOf(broker)).flatMap(({ threatens }) => threatens));
  const failed = CONFIGS.flatMap(([name, , { broken } = {}]) =>
    name.startsWith(`${broker}/`) && broken ? broken : [],
  );
  expect(new Set(failed)).toEqual(offered);
});

test("each unsafe case has a twin, or says why none exists", () => {
  const paired = new Set(cases.flatMap(({ id, twinIds }) => (twinIds.length > 0 ? [id, ...twinIds] : [])));
  const alone = cases.filter(({ id, expect: damage, noTwin }) => damage.length > 0 && !paired.has(id) && !noTwin);
  expect(alone.map(({ id }) => id)).toEqual([]);
});
