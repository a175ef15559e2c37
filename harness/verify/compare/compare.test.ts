import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { compare } from "./differences.js";
import { rowDifferences } from "./rows.js";
import { withoutThePresent } from "./snapshot.js";
import { stableColumnsOf } from "./stable-columns.js";

const table = (rows, primaryKey = []) => new Map([["t", { columns: Object.keys(rows[0] ?? {}), primaryKey, rows }]]);
const payment = (id, event, paid = "x") => ({ id: String(id), event, cents: "10", paid });

test("a serial number that only pairs up differently is volatile, and the event's id is not", () => {
  const [one, other] = [
    [payment(1, "E1", "a"), payment(2, "E2", "b")],
    [payment(1, "E2", "c"), payment(2, "E1", "d")],
  ];
  expect(stableColumnsOf(table(one), table(other)).get("t")).toEqual({
    columns: ["event", "cents"],
    presences: ["id", "paid"],
    volatile: ["id", "paid"],
  });
});

test("rows differ if and only if they aren't the same rows in another order", () => {
  const rows = fc.array(fc.record({ a: fc.constantFrom("E1", "E2", null), b: fc.constantFrom("1", "order-1") }), {
    minLength: 1,
  });
  const sorted = (some) =>
    some
      .map((row) => JSON.stringify(row))
      .sort()
      .join();
  const isRight = (one, other) =>
    (rowDifferences(table(one), table(other), new Map()).length === 0) === (sorted(one) === sorted(other)) &&
    rowDifferences(table(one), table(one.toReversed()), new Map()).length === 0;
  fc.assert(fc.property(rows, rows, isRight), { seed: 19, numRuns: 300 });
});

test("only the present is masked", () => {
  const now = Date.parse("2026-03-01T12:00:00Z");
  const text = `{"at":"2026-03-01T13:00:00.5+01:00","ms":${now},"entry":"${now}-2","until":"2026-04-01","id":1977300007}`;
  expect(withoutThePresent(text, now)).toBe(
    '{"at":"(now)","ms":(now),"entry":"(now)","until":"2026-04-01","id":1977300007}',
  );
});

test("a time near the present may be an expiry that a repeat extends, so its changes are counted", () => {
  const rows = table([{ key: "order-1", expires: "(now)" }]);
  expect(stableColumnsOf(rows, rows).get("t").volatile).toEqual(["expires"]);
});

const events = [1, 2, 3].map((number) => ({ id: `E${number}`, key: "order-1" }));
const update = (column) => ({ table: "t", about: [], changed: [column], isChange: true });
const remains = (row, writes = [], marks = []) => ({ snapshot: table([row], ["key"]), writes, marks });
const compared = (
  found,
  expected,
  { usual = ["t", "OUT_TOPIC", "POST /x"], volatile = [], batchTables = [], hasView = true } = {},
) => {
  const view = { columns: ["key", "cents"].filter((column) => !volatile.includes(column)), presences: [], volatile };
  const lesson = {
    stable: new Map([["t", hasView ? view : undefined]]),
    norms: new Map([["TOPIC", usual.map((name) => ({ name }))]]),
  };
  return compare({ found, expected, events, lesson, batchTables });
};
const balance = (cents, changes) =>
  remains({ key: "order-1", cents: String(cents) }, Array(changes).fill(update("cents")));

test.each([
  [40, 4, "duplicate"],
  [20, 2, "missing"],
  [20, 3, "changed"],
])("a balance of %i after %i changes, where three leave 30, is %s", (cents, changes, kind) => {
  const description = `t has cents = ${cents} in the row (key = order-1), where an undisturbed run leaves cents = 30`;
  expect(compared(balance(cents, changes), balance(30, 3)).differences).toMatchObject([
    { kind, description, events: ["E1", "E2", "E3"] },
  ]);
});

test("what can't be compared, or isn't usually written, is a doubt and no pass", () => {
  for (const table of [{ batchTables: ["t"] }, { hasView: false }]) {
    expect(compared(balance(40, 4), balance(30, 3), table)).toMatchObject({ differences: [], doubts: [{ name: "t" }] });
  }
  expect(compared(balance(40, 4), balance(30, 3), { volatile: ["cents"] })).toMatchObject({
    differences: [],
    doubts: [{ name: "t.cents" }],
  });
  expect(compared(balance(40, 4), balance(30, 3), { usual: [] })).toMatchObject({
    differences: [],
    doubts: [{ name: "t" }],
  });
});

const logged = (...texts) => ({ ...remains({}), snapshot: table(texts.map((key) => ({ key, cents: "0" }))) });
const alerted = (event) => remains({}, [], [{ kind: "call", name: "POST /alerts", event }]);

test.each([
  ["a further row in an unused table", logged("a", "bad JSON"), logged("a"), { usual: [] }, true],
  ["a further call to an unused route", alerted(""), remains({}), {}, true],
  ["such a row that names an event", logged("a", "refund of E2"), logged("a"), { usual: [] }, false],
  ["such a call that names an event", alerted("E2"), remains({}), {}, false],
  ["a row that is gone from an unused table", logged("a"), logged("a", "b"), { usual: [] }, false],
  ["a row that has changed there", balance(40, 4), balance(30, 3), { usual: [] }, false],
  ["a further row in a table of batches", logged("a", "b"), logged("a"), { batchTables: ["t"] }, false],
  ["a further change to a volatile column", balance(40, 4), balance(30, 3), { volatile: ["cents"] }, false],
])("whether %s may be a log of errors", (_, found, expected, lesson, mayBe) => {
  expect(compared(found, expected, lesson).doubts.map(({ mayBeErrorLog = false }) => mayBeErrorLog)).toEqual([mayBe]);
});

test.each([
  ["call", 2, 1, ["duplicate"]],
  ["call", 0, 1, ["missing"]],
  ["message", 2, 1, []],
  ["message", 1, 2, ["missing"]],
  ["message", 1, 0, ["duplicate"]],
])("a %s that is made %i times in place of %i is %j", (kind, made, due, kinds) => {
  const name = kind === "call" ? "POST /x" : "OUT_TOPIC";
  const [found, expected] = [made, due].map((count) => remains({}, [], Array(count).fill({ kind, name, event: "E2" })));
  expect(compared(found, expected).differences.map((each) => each.kind)).toEqual(kinds);
});
