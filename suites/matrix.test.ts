import { describe, expect, test } from "@jest/globals";
import { refuseMalformed, refuseUncontrolled } from "../harness/runner/refuse.js";
import { cases, quick } from "./index.js";

const safe = cases.filter((definition) => definition.expect.length === 0);

describe("the matrix", () => {
  test("meets the rules for anyone's cases: known settings, distinct ids, and a control for each safe case", () => {
    expect(() => cases.forEach((definition) => refuseMalformed(definition, definition.id))).not.toThrow();
    expect(() => refuseUncontrolled(cases)).not.toThrow();
  });

  test("a safe case tolerates nothing but repeats and reused positions", () => {
    const lax = safe.filter(({ tolerate = {} }) =>
      Object.keys(tolerate).some((name) => !["duplicate-event", "position-conflict"].includes(name)),
    );
    expect(lax.map(({ id }) => id)).toEqual([]);
  });

  test("the quick run has each of its safe cases beside its twin", () => {
    const twins = quick.flatMap(({ twinIds = [] }) => twinIds);
    expect(twins).toHaveLength(quick.length / 2);
    expect(quick.map(({ id }) => id)).toEqual(expect.arrayContaining(twins));
  });
});
