import { expect, test } from "@jest/globals";
import { defineCases, kafka, pulsar, redis } from "../index.js";
import { testCases } from "../jest.js";
import { UsageError } from "../support/errors.js";
import { refuseMalformed, refuseUncontrolled } from "./refuse.js";

const unsafe = { name: "unsafe", shows: "", setting: "", expect: ["lost-event"], story() {} };
const safe = { ...unsafe, name: "safe", expect: [], twin: "unsafe" };
const accept = (plan, fields) => () => refuseMalformed(defineCases("row", plan, [{ ...unsafe, ...fields }])[0], "here");

test.each(
  [kafka, pulsar, redis].flatMap((plan) =>
    ["topic", "producer", "consumer", "handling"].map((part) => [plan.name, part, plan]),
  ),
)("%s: an unknown %s setting is refused, with those that exist", (_, part, plan) => {
  expect(accept(plan(), { [part]: {} })).not.toThrow();
  expect(accept(plan(), { [part]: { fromBeginning: false } })).toThrow(
    new RegExp(`^here, "${part}": unknown "fromBeginning". Choose from: \\w`),
  );
});

test.each([
  ['"cluster": unknown "brokers"', kafka({ brokers: 3 }), {}],
  ['"cluster": unknown "nodes"', pulsar({ nodes: 3 }), {}],
  ['"cluster": unknown "regions"', redis({ regions: 2 }), {}],
  ['"producer": unknown "acks"', redis(), { producer: { acks: 1 } }],
  ['"topic.quorums', pulsar(), { topic: { quorums: { ensemble: 2, write: 2, acks: 2 } } }],
  ['"handling.inbox"', redis(), { handling: { inbox: true } }],
  ['"consumer.concurrent"', kafka(), { consumer: { concurrent: "false" } }],
  ['here: unknown "tolerates"', redis(), { tolerates: {} }],
  ['"tolerate', redis(), { tolerate: { duplicates: "why" } }],
])("refused: %s", (message, plan, fields) => expect(accept(plan, fields)).toThrow(message));

test.each([
  ["needs a twin or a bite", [unsafe, { ...safe, twin: undefined }]],
  ["there is no such case", [safe]],
  ["needs a twin or a bite", [unsafe, { ...safe, twin: [] }]],
  ["there is no such case", [unsafe, { ...safe, twin: ["unsafe", "other"] }]],
  ["says that it has none", [{ ...unsafe, noTwin: "nothing helps" }, safe]],
  ["noTwin is not for it", [unsafe, { ...safe, noTwin: "nothing helps" }]],
  ["expects no damage", [{ ...safe, twin: "safe" }]],
  ["expects no damage", [{ ...unsafe, expect: [], bite: "it bit" }, safe]],
  ["expects no damage", [unsafe, { ...safe, tolerate: { "lost-event": "why" } }]],
  ["Two cases have the id", [unsafe, unsafe]],
])("no control: %s", (message, definitions) =>
  expect(() => refuseUncontrolled(defineCases("row", redis(), definitions))).toThrow(message),
);

test.each([[[safe]], [[{ ...unsafe, consumer: { fromBeginning: false } }]]])(
  "Jest refuses them too (%#)",
  (definitions) => expect(testCases(defineCases("row", redis(), definitions))).rejects.toBeInstanceOf(UsageError),
);
