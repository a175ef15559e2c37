import { expect, test } from "@jest/globals";
import { condition, redis, resetConnections } from "../../index.js";
import { readHistory } from "../../history/reader.js";
import { historyPath } from "../../runner/run-folder.js";
import { openRunner } from "../../runner/testing.js";

test("an unpaced load is recorded one attempt at a time, in step with the harness's own records", async () => {
  await using opened = await openRunner();
  const id = "redis/load/unpaced";
  let load;
  async function story(run) {
    load = run.startLoad(await run.startPublisher(), { eventsPerSecond: Infinity });
    await load.untilMoreAcked(100);
    const fault = await run.inject(resetConnections(run.clientLinks));
    const failed = async () => (await recordsOf()).some(({ type }) => type === "send-error");
    await fault.prove(condition("a send has failed", failed));
    await fault.heal();
    await load.untilMoreAcked(100);
    await load.stop();
    await run.finish();
  }
  async function recordsOf() {
    const records = [];
    await readHistory(historyPath(opened.folder, id), (record) => records.push(record));
    return records;
  }
  // WAIT makes the client report a reset, where it would otherwise send again unseen.
  const result = await opened.runner.run({ id, cluster: redis({ replicas: 1, sentinels: 0 }), expect: [], story });
  expect(result).toMatchObject({ outcome: "pass", counts: { acknowledged: load.acknowledged + 1 } });

  const records = await recordsOf();
  const attempts = records.filter(({ type }) => ["send", "ack", "send-error"].includes(type));
  let next = 1;
  for (let at = 0; at < attempts.length; at += 2) {
    const [sent, answer] = attempts.slice(at, at + 2);
    expect([sent.type, sent.event, answer.event]).toEqual(["send", `E${next}`, `E${next}`]);
    if (answer.type === "ack") next++;
  }
  const [injected, failure, proven] = [
    records.find(({ phase }) => phase === "injected"),
    records.find(({ type }) => type === "send-error"),
    records.find(({ phase }) => phase === "proven"),
  ];
  expect(failure.t).toBeGreaterThan(records.find(({ moment }) => moment === "before").t);
  expect(Math.max(injected.t, failure.t)).toBeLessThanOrEqual(proven.t);
});
