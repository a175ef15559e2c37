// The example services through the whole command, with its default timers. It needs Go, Maven, a JDK and Python.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { execa } from "execa";
import { PULSAR_CLIENT } from "../clients/pulsar-client/install.js";
import { once } from "../cluster/readings.js";
import { silently } from "../support/progress.js";
import { example, QUEUED_MS } from "../verify/testing.js";
import { startBrokerproof } from "./testing.js";

const scratch = mkdtempSync(join(tmpdir(), "brokerproof-services-"));
afterAll(() => rmSync(scratch, { recursive: true }));

async function built(folder, ...command) {
  const cwd = join(scratch, folder);
  cpSync(example(folder), cwd, { recursive: true });
  await execa(command[0], command.slice(1), { cwd });
  return cwd;
}

const node = (file) => async () => [process.execPath, example(file)];
const PAYMENTS = ["--schema", example("schema.sql")];
const ORDERS = ["--schema", example("orders.sql"), "--request", "POST /orders"];

/** Each one's broker, flags and command. */
const SERVICES = {
  spring: [
    "kafka",
    PAYMENTS,
    once(async () => [
      "java",
      "-XX:TieredStopAtLevel=1",
      "-jar",
      join(await built("spring", "mvn", "-q", "-B", "package"), "target/payments.jar"),
    ]),
  ],
  go: ["kafka", PAYMENTS, once(async () => [join(await built("go", "go", "build"), "payments")])],
  python: [
    "kafka",
    PAYMENTS,
    once(async () => {
      const packages = join(scratch, "python");
      const pip = ["-m", "pip", "install", "--only-binary=:all:", "--target", packages];
      await execa("python3", [...pip, "-r", example("requirements.txt")]);
      return ["env", `PYTHONPATH=${packages}`, "python3", example("kafka_consumer.py")];
    }),
  ],
  kafkajs: ["kafka", PAYMENTS, node("kafka.js")],
  ioredis: ["redis", PAYMENTS, node("redis.js")],
  pulsar: [
    "pulsar",
    PAYMENTS,
    async () => ["env", `PULSAR_CLIENT=${await PULSAR_CLIENT.install(silently)}`, ...(await node("pulsar.js")())],
  ],
  "kafka-orders": ["kafka", ORDERS, node("orders.js")],
  "redis-orders": ["redis", ORDERS, node("orders.js")],
};

async function verify(service, args, flags = []) {
  const [broker, usual, command] = SERVICES[service];
  const words = ["verify", "--json", "--broker", broker, ...usual, ...flags, "--", ...(await command()), ...args];
  const { stdout, stderr, exitCode } = await startBrokerproof(words, { cwd: scratch });
  if (!stdout) throw new Error(stderr);
  const reasons = JSON.parse(stdout).cases.flatMap(({ id, reason }) => (reason ? [`${id}: ${reason}`] : []));
  return { exitCode, reasons };
}

test.each([...Object.keys(SERVICES).map((service) => [service, []]), ["python", ["new-protocol"]]])(
  "the correct %s service %j passes every window",
  async (service, args) => expect(await verify(service, args)).toEqual({ exitCode: 0, reasons: [] }),
  QUEUED_MS,
);

test(
  "a step that came only once leaves a window inconclusive until that is accepted",
  async () => {
    const withFlags = (...flags) => verify("ioredis", ["sweeps-once"], ["--window", "before-write", ...flags]);
    expect(await Promise.all([withFlags(), withFlags("--accept", "rare-steps")])).toEqual([
      { exitCode: 3, reasons: [expect.stringMatching(/with no "DELETE FROM latest"[^]*--accept rare-steps/)] },
      { exitCode: 0, reasons: [] },
    ]);
  },
  QUEUED_MS,
);

test.each([
  ["spring", "--default-error-handler", "deadlock", /missing-effect[^]*after 10 attempts/],
  ["go", "commits-first", "database-held", /missing-effect[^]*It confirms an event before it commits/],
  ["python", "auto-commit", "database-held", /missing-effect[^]*It confirms an event before it commits/],
  ["kafkajs", "check-then-insert", "two-instances", /duplicate-effect[^]*unique key/],
  ["pulsar", "check-then-insert", "paused", /duplicate-effect .* after it was frozen/],
  ["kafka-orders", "dual-write", "before-write", /vanished-event .* before its Produce[^]*outbox/],
])(
  "the %s service with the mistake %s fails %s",
  async (service, mistake, window, reason) => {
    expect(await verify(service, [mistake], ["--window", window])).toEqual({
      exitCode: 1,
      reasons: [expect.stringMatching(reason)],
    });
  },
  QUEUED_MS,
);
