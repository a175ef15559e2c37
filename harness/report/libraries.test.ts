import { expect, test } from "@jest/globals";
import { libraryCells } from "./libraries.js";
import { headline } from "./wording.js";

const tried = (name, own = {}, library = {}) => ({
  id: `kafka/some/${name}`,
  outcome: "pass",
  ended: true,
  expected: [],
  tolerated: {},
  anomalies: {},
  claims: [],
  library: {
    profile: "defaults",
    role: "producer",
    judged: ["no-loss"],
    promised: ["no-loss"],
    trials: {},
    ...library,
  },
  ...own,
});
const LOST = { anomalies: { "lost-event": ["E1"] } };
const MAY_LOSE = { tolerated: { "lost-event": "why" } };
const selfTest = (outcome) => tried("self-test-producer", { outcome }, { judged: [], promised: [] });

test.each([
  ["kept (2)", [tried("a"), tried("b"), selfTest("pass")]],
  ["loses: BROKEN", [tried("a", { ...LOST, expected: ["lost-event"] }), tried("b", { ...LOST, outcome: "fail" })]],
  ["loses: defect", [tried("a"), tried("b", { ...LOST, expected: ["lost-event"] })]],
  ["loses", [tried("a", { ...LOST, ...MAY_LOSE }, { promised: [] })]],
  ["not promised", [tried("a", MAY_LOSE, { promised: [] })]],
  ["defect, not seen", [tried("a"), tried("b", MAY_LOSE)]],
  ["unknown", [tried("a"), tried("b", { outcome: "inconclusive" })]],
  ["unknown", [tried("a"), tried("b", { outcome: "fail", ended: false })]],
  ["unknown", [tried("a"), tried("b", { outcome: "fail", claims: [{ name: "all were sent", holds: false }] })]],
  ["unknown", [tried("a"), tried("b", { outcome: "skipped", ended: undefined })]],
  ["unknown", [tried("a"), tried("b", { outcome: "fail", anomalies: { "phantom-event": ["E9"] } })]],
  ["1 of 7 tried", [tried("a", {}, { trials: { "no-loss": 7 } })]],
  ["unknown", [tried("a"), selfTest("fail")]],
  ["unknown", [tried("a", LOST), selfTest("inconclusive")]],
  ["skipped", [tried("a", { outcome: "skipped", ended: undefined }), selfTest("skipped")]],
])("a promise stands as %s", (text, cases) => {
  expect(libraryCells(cases)).toEqual([
    ["Library", "Settings", "No loss"],
    ["kafka/some", "defaults", text],
  ]);
});

test("a library that never comes back has broken that promise, and has kept no other", () => {
  const promises = { judged: ["no-loss", "recovers"], promised: ["no-loss", "recovers"] };
  const hung = tried("a", { outcome: "fail", ended: false, reason: "no-recovery: waited 90 s" }, promises);
  expect(libraryCells([hung])[1]).toEqual(["kafka/some", "defaults", "unknown", "stuck: BROKEN"]);
});

test("a library's repeat is damage, though an inbox absorbs it", () => {
  const repeated = { anomalies: { "duplicate-event": ["E1"] } };
  expect(headline(tried("a", { ...repeated, expected: ["duplicate-event"] }))).toBe(
    "UNSAFE, as expected: duplicate-event",
  );
  expect(headline(tried("a", repeated))).toBe("UNSAFE, as these settings may be: duplicate-event");
});
