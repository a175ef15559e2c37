import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { execa } from "execa";
import { formatCase } from "../report/terminal.js";
import { createRunFolder } from "../runner/run-folder.js";
import { defaultJobs, Runner } from "../runner/runner.js";
import { chooseRuntime } from "../runtime/choose.js";
import { installPulsarClient } from "../runtime/install/index.js";
import { packagePath } from "../support/package.js";
import { silently } from "../support/progress.js";
import { readText } from "../validate/formats/text.js";
import { Payloads } from "./payloads.js";
import { Verification } from "./verification.js";
import { WINDOWS } from "./windows/index.js";

const example = (name) => packagePath("fixtures", "consumers", name);
const pythonPackages = mkdtempSync(join(tmpdir(), "brokerproof-python-"));
const QUEUED_MS = 1_800_000;
let runner, pulsarClient;

beforeAll(async () => {
  const { runtime } = await chooseRuntime({});
  runner = new Runner({ runtime, folder: await createRunFolder(), jobs: defaultJobs(1), rerun: () => "" });
  const pip = ["-m", "pip", "install", "--only-binary=:all:", "--no-compile", "--target", pythonPackages];
  [pulsarClient] = await Promise.all([
    installPulsarClient(silently),
    execa("python3", [...pip, "-r", example("requirements.txt")]),
  ]);
});

afterAll(async () => {
  await runner?.close("test");
  rmSync(pythonPackages, { recursive: true });
});

// Under `env`, and for Redis under a shell that stays, as real consumers run under wrappers.
const COMMANDS = {
  redis: () => ["sh", "-c", '"$0" "$@"; exit', process.execPath, example("redis.js")],
  kafka: () => [process.execPath, example("kafka.js")],
  pulsar: () => ["env", `PULSAR_CLIENT=${pulsarClient}`, process.execPath, example("pulsar.js")],
  python: () => ["env", `PYTHONPATH=${pythonPackages}`, "python3", example("kafka_consumer.py")],
};

function verify(consumer, mistake, window) {
  const subject = {
    broker: consumer === "python" ? "kafka" : consumer,
    command: [...COMMANDS[consumer](), ...(mistake ? [mistake] : [])],
    schema: readText(example("schema.sql")),
    effects: "select event_id from payments",
    payloads: new Payloads(),
    startMs: 60_000,
    // Only the Python example has a timer, of 5 s. Only these two mistakes are convicted by running out of patience.
    holdMs: consumer === "python" ? 8000 : 1000,
    patienceMs: ["inbox-apart", "never-claims"].includes(mistake) ? 8000 : 60_000,
  };
  const [definition] = new Verification(
    subject,
    WINDOWS.filter(({ name }) => name === window),
  ).cases;
  return runner.run({ ...definition, id: `${consumer}/${mistake ?? "correct"}/${window}` });
}

const expectOutcome = (result, outcome) =>
  expect(result.outcome === outcome ? outcome : formatCase(result)).toBe(outcome);

test.concurrent.each(
  ["pulsar", "kafka", "python", "redis"].flatMap((consumer) => WINDOWS.map(({ name }) => [consumer, name])),
)(
  "the correct %s consumer passes %s",
  async (consumer, window) => expectOutcome(await verify(consumer, undefined, window), "pass"),
  QUEUED_MS,
);

test.concurrent.each([
  ["redis", "no-inbox", "given-twice", /^duplicate-effect \(E10\) when an event was given twice in a row/],
  ["redis", "inbox-in-memory", "after-commit", /^duplicate-effect \(E12\) after a crash between/],
  ["redis", "acks-first", "database-held", /^missing-effect \(E10\).*\nUsual fix: Acknowledge/],
  ["redis", "never-claims", "database-held", /^missing-effect \(E10.*\nUsual fix: .*XAUTOCLAIM/],
  ["redis", "inbox-apart", "before-write", /^missing-effect .* before its INSERT on payments\n.*one transaction/],
  ["redis", "swallows-errors", "write-fails", /^missing-effect \(E10\) after a write failed/],
  ["redis", "retries-past-inbox", "commit-reply-lost", /^duplicate-effect \(E9\) after the reply was lost/],
  ["redis", "check-then-insert", "two-instances", /^duplicate-effect .* at once\n.*unique key/],
  ["kafka", "commits-first", "database-held", /^missing-effect \(E10\)/],
  ["kafka", "check-then-insert", "two-instances", /^duplicate-effect .* at once/],
  ["python", "auto-commit", "database-held", /^missing-effect \(E10\)/],
  ["pulsar", "acks-first", "database-held", /^missing-effect \(E10\)/],
  ["pulsar", "check-then-insert", "paused", /^duplicate-effect \(E8\) after it was frozen/],
])(
  "the %s consumer with the mistake %s fails %s",
  async (consumer, mistake, window, reason) => {
    const result = await verify(consumer, mistake, window);
    expectOutcome(result, "fail");
    expect(result.reason).toMatch(reason);
  },
  QUEUED_MS,
);

test.concurrent(
  "a window that the consumer never enters is no pass",
  async () => {
    const result = await verify("redis", "acks-first", "after-commit");
    expectOutcome(result, "skipped");
    expect(result.reason).toBe("never entered this window: it confirms an event before it commits");
  },
  QUEUED_MS,
);
