import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { selectCases, shardOf } from "./select.js";
import { withTwins } from "./twins.js";

const named = (id, plan = 0) => ({ id, cluster: { broker: "redis", settings: { plan } } });
const cases = ["kafka/reply-lost/inbox", "kafka/retention/tiered", "redis/reply-lost/inbox"].map((id) => named(id));

test("overlapping prefixes choose a case once, in the matrix's order", () => {
  expect(selectCases(cases, ["redis", "kafka/rep", "kafka/reply-lost/"])).toEqual([cases[0], cases[2]]);
});

test("one unknown prefix refuses the whole selection, and the nearest id comes first", () => {
  expect(() => selectCases(cases, ["redis", "kafka/retension"])).toThrow(/The nearest:\n {2}kafka\/retention\n/);
});

test("shards cover every case once, and none is empty", () => {
  const property = fc.property(fc.array(fc.nat(4), { minLength: 1 }), fc.nat(), (plans, draw) => {
    const all = plans.map((plan, at) => named(`case-${at}`, plan));
    const count = (draw % all.length) + 1;
    const shards = Array.from({ length: count }, (_, at) => shardOf(all, { index: at + 1, count }));
    expect(
      shards
        .flat()
        .map(({ id }) => id)
        .sort(),
    ).toEqual(all.map(({ id }) => id).sort());
    expect(shards.every((shard) => shard.length > 0)).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});

const twinned = [
  { ...named("safe-1", 1), twinIds: ["unsafe"] },
  named("alone", 2),
  named("unsafe", 3),
  { ...named("safe-2", 4), twinIds: ["unsafe"] },
];
const idsOf = (chosen) => chosen.map(({ id }) => id);

test("a safe case brings its twin along, once", () => {
  expect(idsOf(withTwins(selectCases(twinned, ["safe"]), twinned))).toEqual(["safe-1", "safe-2", "unsafe"]);
  expect(idsOf(withTwins(selectCases(twinned, ["unsafe"]), twinned))).toEqual(["unsafe"]);
});

test("no shard parts a case from its twin", () => {
  const shards = [1, 2].map((index) => idsOf(shardOf(twinned, { index, count: 2 })));
  expect(shards).toEqual([["safe-1", "unsafe", "safe-2"], ["alone"]]);
  expect(() => shardOf(twinned, { index: 1, count: 3 })).toThrow("The most is 2");
});
