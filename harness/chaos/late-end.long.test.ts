import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { startBrokerproof } from "../cli/testing.js";
import { defineCases, holdRequest, kafka, kafkaTransactor, needing } from "../index.js";
import { openRunner } from "../runner/testing.js";
import { packagePath } from "../support/package.js";

const scratch = mkdtempSync(join(tmpdir(), "brokerproof-late-end-"));
afterAll(() => rmSync(scratch, { recursive: true }));

async function resultOf(out, ...args) {
  const { stdout } = await startBrokerproof([...args, "--json", "--out", join(scratch, out)]);
  return JSON.parse(stdout);
}

/** Its schedule holds four of the stage's EndTxn requests. */
const chaosOn = (version) =>
  resultOf(
    version,
    ..."chaos --load transactions --faults hold-request --seed 7 --duration 60s --rate 200".split(" "),
    ...["--config", packagePath("fixtures/configs/kafka/server.properties"), "--nodes=3", `--kafka-version=${version}`],
    ...["--set", "isolation.level=read_committed", "--set", "enable.auto.commit=false"],
  );
const faultsIn = (path) => JSON.parse(readFileSync(join(scratch, path, "schedule.json"), "utf8")).faults;

test("chaos tears a transaction on the protocol of Kafka 3, and shrink leaves the one fault that does it", async () => {
  const [found] = (await chaosOn("3.9.2")).cases;
  expect(found).toMatchObject({ outcome: "fail", anomalies: { "torn-transaction": expect.any(Array) } });
  expect(faultsIn(`3.9.2/${found.id}`).length).toBeGreaterThan(1);

  await resultOf("shrunk", "shrink", join(scratch, "3.9.2"), "--finding=torn-transaction", "--tries=3", "--runs=1");
  expect(faultsIn("shrunk")).toMatchObject([{ kind: "hold-request", role: "stage" }]);
}, 900_000);

test("the same schedule does no harm on the current protocol", async () => {
  const [{ outcome, reason, chaos }] = (await chaosOn("4.3.1")).cases;
  expect([outcome, reason]).toEqual(["pass", undefined]);
  expect(chaos.faults.filter(({ role, landed }) => role === "stage" && landed)).toHaveLength(4);
});

test("kafkajs begins no other transaction once an EndTxn has failed, so a late one has none to tear", async () => {
  const errors = [];
  async function story(run) {
    const tap = await run.startTap();
    const stage = await run.startStage(kafkaTransactor(run.topic));
    await stage.begin();
    await stage.publish([run.event()]);
    const fault = await run.inject(holdRequest(tap, "EndTxn"));
    for (const step of ["commit", "abort", "begin"]) await stage[step]().catch(({ message }) => errors.push(message));
    await fault.prove();
    await run.finish();
  }
  await using opened = await openRunner();
  const definition = { name: "kafkajs", shows: "", setting: "", expect: [], story };
  await opened.runner.run(defineCases("late-end", needing(kafka(), "tap"), [definition])[0]);
  expect(errors).toEqual([
    expect.stringContaining("could not commit"),
    expect.stringContaining("Cannot continue to use transaction once ended"),
    expect.stringContaining('Cannot call "beginTransaction" in state "COMMITTING"'),
  ]);
});
