import { expect, test } from "@jest/globals";
import { brokerNamed } from "../brokers/index.js";
import { describeStep, stepsIn } from "./steps.js";

const sql = (text, more) => ({ side: "postgres", gist: { text, ...more } });
const broker = (text) => ({ side: "broker", gist: { text } });
const IN = { isTentative: true };

test("what recurs with each event is a step, and what also comes when idle is a poll", () => {
  const poll = [broker("Fetch"), sql("SELECT * FROM outbox")];
  const event = [
    ...[sql("BEGIN", IN), sql("SET LOCAL x = ?", IN), sql("INSERT INTO ledger", IN), sql("INSERT INTO ledger", IN)],
    ...[{ side: "effects", gist: { text: "POST /charges" } }, sql("COMMIT", { follows: "INSERT INTO ledger" })],
    ...[broker("OffsetCommit"), ...poll],
  ];
  const busy = [sql("SELECT name FROM settings"), ...event, sql("DELETE FROM old"), ...event];
  const journal = [...busy, ...poll, broker("OffsetCommit")].map((entry, atEpochMs) => ({ ...entry, atEpochMs }));
  const { steps, polls } = stepsIn(journal, { events: 2, idleFrom: busy.length }, brokerNamed("kafka").verify);
  expect(steps.map((step) => describeStep(step) + (step.isRare ? ", once" : ""))).toEqual([
    '"DELETE FROM old", once',
    '"INSERT INTO ledger"',
    'second "INSERT INTO ledger"',
    "call POST /charges",
    'COMMIT after "INSERT INTO ledger"',
    "OffsetCommit",
  ]);
  expect(polls.map(describeStep)).toEqual(['"SELECT * FROM outbox"']);
});
