import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { Lanes } from "./lanes.js";

const fitting = (key) => ({ key, nodes: { a: 1, b: 3, c: 7 }[key] });

/** The keys in the order in which their jobs began. */
async function orderOn(lanes, keys) {
  const order = [];
  const shared = new Lanes(lanes);
  await Promise.all([...keys].map((key) => shared.run(fitting(key), async () => order.push(key))));
  return order.join("");
}

test("lanes run every job, one at a time each", async () => {
  const property = fc.asyncProperty(fc.array(fc.constantFrom("a", "b", "c"), { maxLength: 30 }), async (keys) => {
    const lanes = new Lanes([{ busy: false }, { busy: false }]);
    const job = async (lane) => {
      const wasFree = !lane.busy;
      lane.busy = true;
      await new Promise(setImmediate);
      lane.busy = false;
      return wasFree;
    };
    expect(await Promise.all(keys.map((key) => lanes.run(fitting(key), job)))).toEqual(keys.map(() => true));
  });
  await fc.assert(property, { seed: 1 });
});

test("a single lane keeps the order given, and finishes one cluster's jobs before it starts another's", async () => {
  expect(await orderOn([1], "abab")).toBe("aabb");
});

test("several lanes begin with the largest clusters", async () => {
  expect(await orderOn([1, 2], "abc")).toBe("cba");
});
