// Runs `clients` for tests, and plants mistakes in examples/redis-driver.js.
import { expect } from "@jest/globals";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { startBrokerproof } from "../cli/testing.js";
import { libraryCells } from "../report/libraries.js";
import type { RunResult } from "../runner/result.js";
import { packagePath } from "../support/package.js";

export interface Mistake {
  what: string;
  change: [right: string, wrong: string];
  caughtIn: string;
  outcome: "fail" | "inconclusive";
  says: RegExp;
  /** It takes a deadline, or a case beyond the self-test, to catch it. */
  isSlow?: boolean;
}

const SEND = "send: ({ messages }) => Promise.all(messages.map(sendOne)),";
const CLOSE = "isClosing = true;";
const PRODUCER = { caughtIn: "self-test-producer", outcome: "fail" } as const;
const CONSUMER = { caughtIn: "self-test-consumer", outcome: "fail" } as const;
const UNFIT = { outcome: "inconclusive" } as const;
const takeAndConfirm =
  'redis.xreadgroup("GROUP", options.group, options.name, "NOACK", "COUNT", 1, "STREAMS", stream(), ">")';

export const MISTAKES: Mistake[] = [
  {
    ...PRODUCER,
    what: "acknowledges and sends nothing",
    change: [SEND, "send: ({ messages }) => messages.map(() => ({ place: {} })),"],
    says: /lost-event/,
  },
  {
    ...PRODUCER,
    what: "acknowledges without waiting for the broker",
    change: [SEND, "send: ({ messages }) => messages.map((message) => (sendOne(message), { place: {} })),"],
    says: /lost-event|never got/,
  },
  {
    ...PRODUCER,
    what: "makes up its places",
    change: ["place: place(id) }", 'place: place(id + "1") }'],
    says: /position-mismatch/,
  },
  {
    ...PRODUCER,
    what: "loses a character",
    change: ['"data", payload)', '"data", payload.replace("✓", "?"))'],
    says: /changed-payload/,
  },
  {
    ...PRODUCER,
    ...UNFIT,
    what: "prints rubbish",
    change: ["await redis.ping();", 'console.log("Connected!");'],
    says: /not the protocol's.*Connected!/,
  },
  {
    ...PRODUCER,
    ...UNFIT,
    what: "answers in another shape",
    change: [SEND, 'send: () => "OK",'],
    says: /answered "send" against the protocol/,
  },
  {
    ...PRODUCER,
    ...UNFIT,
    what: "hangs",
    change: [SEND, "send: () => new Promise(() => undefined),"],
    says: /30 s until the driver has answered "send"/,
    isSlow: true,
  },
  {
    ...CONSUMER,
    what: "says that it has recorded progress, and hasn't",
    change: ["redis.xack(stream(), options.group, ids.get(receipts[0]))", "Promise.resolve()"],
    says: /progress reaches the broker/,
    isSlow: true,
  },
  {
    what: "calls a failure certain that isn't",
    change: ["certain: false", "certain: true"],
    caughtIn: "own-reply-timeout",
    outcome: "fail",
    says: /phantom-event/,
    isSlow: true,
  },
  {
    what: "takes a time-out for a success",
    change: [
      "return { error: error.message, certain: false };",
      "return /timed out/.test(error.message) ? { place: {} } : { error: error.message, certain: false };",
    ],
    caughtIn: "own-request-timeout",
    outcome: "fail",
    says: /lost-event/,
    isSlow: true,
  },
  {
    what: "drops what it had fetched when it is stopped",
    change: [CLOSE, `${CLOSE} if (options.role === "consumer") await ${takeAndConfirm};`],
    caughtIn: "own-stop",
    outcome: "fail",
    says: /missing-effect/,
    isSlow: true,
  },
  {
    what: "passes over an event when it joins a busy group",
    change: ["await redis.ping();", `if (options.name === "worker-2") await ${takeAndConfirm};`],
    caughtIn: "own-rebalance",
    outcome: "fail",
    says: /missing-effect/,
    isSlow: true,
  },
];

const scratch = (): string => mkdtempSync(join(tmpdir(), "clients-"));

/** `table` has each profile's cells by their headings. The run folder stays only if the run didn't pass. */
export async function runClients(args: string[], { withoutToolchains = false } = {}) {
  const folder = scratch();
  const env = withoutToolchains ? { PATH: folder, BROKERPROOF_CACHE: join(folder, "cache") } : {};
  const run = ["clients", ...args, "--json", "--out", join(folder, "run")];
  const { exitCode, stdout } = await startBrokerproof(run, { cwd: packagePath(), env });
  if (exitCode === 0) rmSync(folder, { recursive: true });
  const result = JSON.parse(String(stdout)) as RunResult;
  const [header = [], ...rows] = libraryCells(result.cases);
  const cellsOf = (row: string[]) => Object.fromEntries(header.map((title, at) => [title, row[at]]));
  return {
    exitCode,
    result,
    table: Object.fromEntries(rows.map((row) => [row[1] ?? "", cellsOf(row)])),
    unpassed: result.cases.flatMap(({ id, outcome, reason }) => (outcome === "pass" ? [] : `${id}: ${reason}`)),
  };
}

export async function expectCaught({ change: [right, wrong], caughtIn, outcome, says }: Mistake): Promise<void> {
  const source = readFileSync(packagePath("examples", "redis-driver.js"), "utf8");
  expect(source).toContain(right);
  const library = JSON.stringify(pathToFileURL(createRequire(import.meta.url).resolve("ioredis")));
  const path = join(scratch(), "driver.mjs");
  writeFileSync(path, source.replace(right, wrong).replace('"ioredis"', library));
  const { exitCode, result } = await runClients([caughtIn, "--broker", "redis", "--driver", `node ${path}`]);
  const caught = result.cases.find(({ id }) => id === `redis/driver/${caughtIn}`);
  expect({ outcome: caught?.outcome, reason: caught?.reason }).toEqual({
    outcome,
    reason: expect.stringMatching(says),
  });
  expect(exitCode).toBe(outcome === "fail" ? 1 : 3);
}
