import { expect, test } from "@jest/globals";
import { judge } from "./index.js";
import {
  ack,
  commit,
  progress,
  sendIn,
  step,
  unended,
  deliver,
  effect,
  expired,
  healthy,
  history,
  refused,
  send,
  state,
  stored,
} from "./testing.js";

test.each([
  ["E3 was acknowledged at orders/0 offset 1 but is not in the log.", [send("E3"), ack("E3", "1")]],
  ["E1 was acknowledged but is not in the log (1 more like it).", [send("E1"), ack("E1"), send("E2"), ack("E2")]],
  [
    "E1 was stored twice, at orders/0 position 7:0 and 7:1; no copy had a second effect.",
    [healthy("E1", "7:0"), stored("E1", "7:1")],
  ],
  [
    "E1 was stored twice, at orders/0 offset 0 and 1; it was delivered twice and applied twice.",
    [healthy("E1", "0"), healthy("E1", "1")],
  ],
  ["E1 was removed from the log without being applied.", [send("E1"), expired("E1")]],
  [
    "E1 was stored though its send was refused or aborted; it was applied too.",
    [send("E1"), refused("E1"), stored("E1", "0"), effect("E1")],
  ],
  [
    "E1 was applied after E2, a later event of its key.",
    [send("E1", "k", 1), send("E2", "k", 2), stored("E1", "0"), stored("E2", "1"), effect("E2"), effect("E1")],
  ],
  [
    "E1 was acknowledged and applied, but is no longer in the log; E2 was acknowledged but is not in the log.",
    [send("E1"), ack("E1"), deliver("E1"), effect("E1"), send("E2"), ack("E2")],
  ],
  ["E1 was acknowledged and delivered, but is no longer in the log.", [send("E1"), ack("E1"), deliver("E1")]],
  ["E1 was acknowledged and applied, but is not in the log.", [send("E1"), ack("E1"), effect("E1")]],
  ["E1 was applied without an acknowledgement, and is not in the log.", [send("E1"), effect("E1")]],
  ["E1 was delivered without an acknowledgement, and is no longer in the log.", [send("E1"), deliver("E1")]],
  [
    "E1 was removed from the log without being applied; E2 was stored at orders/0 offset 1 but never delivered or applied (1 more like it); it was skipped for E4, which is later in its partition (1 more like it).",
    [send("E1"), expired("E1"), send("E2"), stored("E2", "1"), send("E3"), stored("E3", "2"), healthy("E4", "3")],
  ],
  ["1 event sent, 1 acknowledged and 1 applied exactly once.", [healthy("E1", "0"), expired("E1")]],
  ["Key k was rebuilt as 5 where the history gives deleted.", [state("k", 5)]],
  [
    "1 event sent, 1 acknowledged and 1 applied exactly once; 1 was redelivered, with no second effect.",
    [healthy("E1", "0"), deliver("E1")],
  ],
  ["Nothing was sent.", []],
  ["1 event sent, 0 acknowledged and 0 applied.", [send("E1")]],
  [
    "2 events sent, 0 acknowledged and 2 applied exactly once; 2 were sent again; 1 was stored without an acknowledgement; 1 was removed from the log; the rebuilt state matches the history.",
    [
      send("E1"),
      send("E1"),
      send("E2"),
      send("E2"),
      stored("E1", "0"),
      expired("E2"),
      effect("E1"),
      effect("E2"),
      deliver("E1"),
      state("k", null),
    ],
  ],
  ["E1 was delivered though it was never sent.", [deliver("E1")]],
  ["E1 was applied though it was never sent.", [effect("E1")]],
  ["E1 was applied 3 times.", [healthy("E1", "0"), effect("E1"), effect("E1")]],
  ["E1 was stored at offset 10 but never applied.", [send("E1"), { type: "stored", event: "E1", position: "10" }]],
  [
    "E1 was stored at orders/0 offset 0 and delivered, but never applied.",
    [send("E1"), deliver("E1"), stored("E1", "0")],
  ],
  [
    "E1 was stored at orders/0 offset 0 but never delivered or applied; it was skipped for E2, which is later in its partition.",
    [send("E1"), stored("E1", "0"), healthy("E2", "1")],
  ],
  [
    "E1 was stored after E2, a later event of its key.",
    [send("E1", "k", 1), send("E2", "k", 2), stored("E2", "0"), stored("E1", "1"), effect("E1"), effect("E2")],
  ],
  [
    "E1 was stored 3 times, first at orders/0 offset 0 and orders/1 offset 0; no copy had a second effect.",
    [healthy("E1", "0"), stored("E1", "0", "orders/1"), stored("E1", "1", "orders/1")],
  ],
  [
    "E1 was stored twice, at orders/0 offset 0 and 1; key k was rebuilt as 5 where the history gives deleted.",
    [healthy("E1", "0"), stored("E1", "1"), state("k", 5)],
  ],
  [
    "E1 was acknowledged at orders/0 offset 0 but is not in the log; orders/0 offset 0 was given to both E1 and E2.",
    [send("E1"), ack("E1", "0"), healthy("E2", "0")],
  ],
  [
    "E2 was stored twice, at orders/0 offset 1 and 2; it was applied twice (1 more like it).",
    [healthy("E1", "0"), effect("E1"), healthy("E2", "1"), stored("E2", "2"), effect("E2")],
  ],
  [
    "E1 was acknowledged but is not in the log; E2 was delivered though it was never sent; E3 was applied twice.",
    [send("E1"), ack("E1"), deliver("E2"), healthy("E3", "0"), effect("E3"), state("k", 5)],
  ],
  [
    "E1 was delivered though its send was refused or aborted; it was read from a transaction that was aborted.",
    [sendIn("T1", "E1"), refused("E1"), deliver("E1")],
  ],
  [
    "E1 was part of transaction T1, of which only some events are readable (1 more like it).",
    [sendIn("T1", "E1"), sendIn("T1", "E2"), stored("E1", "0"), effect("E1")],
  ],
  [
    "E1 was read with a payload other than the one sent.",
    [{ ...send("E1"), checksum: 1 }, { ...stored("E1", "0"), checksum: 2 }, effect("E1")],
  ],
  ["E1 was acknowledged at orders/0 offset 5 but stored at orders/0 offset 0.", [healthy("E1", "0"), ack("E1", "5")]],
  [
    "E1 was passed by committed progress before it was applied.",
    [healthy("E1", "0"), progress("E1"), step("E1", "committed")],
  ],
  [
    "E1 was stored at orders/0 offset 0 and delivered, but never applied; it was passed by committed progress while unapplied.",
    [send("E1"), deliver("E1"), progress("E1"), stored("E1", "0")],
  ],
  [
    "Progress went back from orders/0 offset 1 to 0.",
    [healthy("E1", "0"), healthy("E2", "1"), commit("E2", "1"), deliver("E1"), commit("E1", "0")],
  ],
])("says: %s", (summary, entries) => expect(judge(history(...entries)).summary).toBe(summary));

test("doesn't sum up a history that stops early as healthy", () => {
  expect(judge(unended(healthy("E1", "0"))).summary).toBe(
    "The history stops early, with 1 event sent and 1 acknowledged.",
  );
});
