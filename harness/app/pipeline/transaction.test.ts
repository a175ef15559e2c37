import { expect, test } from "@jest/globals";
import { Transaction } from "./transaction.js";

const OUTPUTS = ["A", "B"].map((id, at) => ({ id, key: "order-1", seq: at + 1, payload: id }));
const STORED = [{ place: { position: "0" } }, { place: { position: "1" } }];

/** What the history says of each output, once the stage has got as far as these answers let it. */
async function answersAfter({ send = STORED, commit = () => null }) {
  const records = [];
  const answers = [...send];
  const call = async (method, { messages }) => (method === "send" ? answers.splice(0, messages.length) : commit());
  const history = { recordAll: (entries) => records.push(...entries) };
  const transaction = new Transaction({ transaction: "T1", producer: "stage-1" }, call, history);
  await transaction
    .write(OUTPUTS)
    .then(() => transaction.commit())
    .catch((error) => transaction.giveUp(error));
  return records
    .filter(({ type }) => type !== "send")
    .map(({ event, position, certain }) => [event, position ?? certain]);
}

test("a commit acknowledges every output at its place", async () => {
  expect(await answersAfter({})).toEqual([
    ["A", "0"],
    ["B", "1"],
  ]);
});

test("one send that fails makes all of them certain failures, since no commit is asked for", async () => {
  expect(await answersAfter({ send: [STORED[0], { error: "timed out", certain: false }] })).toEqual([
    ["A", true],
    ["B", true],
  ]);
});

test("a commit that fails may still have happened", async () => {
  expect(await answersAfter({ commit: () => Promise.reject(new Error("timed out")) })).toEqual([
    ["A", false],
    ["B", false],
  ]);
});
