// Runs `clients` for tests, and plants mistakes in examples/redis-driver.js.
import { expect } from "@jest/globals";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { quote } from "shell-quote";
import { startBrokerproof } from "../cli/testing.js";
import { librariesNamed } from "../clients/libraries/index.js";
import { driverOf } from "../clients/libraries/open.js";
import { libraryCells } from "../report/libraries.js";
import type { RunResult } from "../runner/result.js";
import { packagePath } from "../support/package.js";
import { silently } from "../support/progress.js";

export interface Mistake {
  what: string;
  /** In the example's source or, for transactions, in the calls on their way to librdkafka's driver. */
  change: [right: string, wrong: string];
  isInTransactions?: boolean;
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
const TRANSACTIONS = { outcome: "fail", isSlow: true, isInTransactions: true } as const;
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
  {
    ...TRANSACTIONS,
    what: "commits when it is told to abort",
    change: ['"abort"', '"commit"'],
    caughtIn: "own-abort",
    says: /aborted-read/,
  },
  {
    ...TRANSACTIONS,
    what: "reports a commit that it didn't make",
    change: ['"commit"', '"abort"'],
    caughtIn: "own-commit-unanswered",
    says: /lost-event/,
  },
];

const scratch = (): string => mkdtempSync(join(tmpdir(), "clients-"));

/** `table` has each profile's cells by their headings. The run folder stays only if the run didn't pass. */
export async function runClients(args: string[], { withoutToolchains = false } = {}) {
  const folder = scratch();
  // Node's own folder is put on the PATH, and may hold a toolchain.
  const bare = { nodePath: join(folder, "node"), env: { PATH: folder } };
  if (withoutToolchains) symlinkSync(process.execPath, bare.nodePath);
  const run = ["clients", ...args, "--json", "--out", join(folder, "run")];
  const { exitCode, stdout } = await startBrokerproof(run, { cwd: packagePath(), ...(withoutToolchains && bare) });
  if (exitCode === 0) rmSync(folder, { recursive: true });
  const result = JSON.parse(stdout) as RunResult;
  const [header = [], ...rows] = libraryCells(result.cases);
  const cellsOf = (row: string[]) => Object.fromEntries(header.map((title, at) => [title, row[at]]));
  return {
    exitCode,
    result,
    table: Object.fromEntries(rows.map((row) => [row[1] ?? "", cellsOf(row)])),
    unpassed: result.cases.flatMap(({ id, outcome, reason }) => (outcome === "pass" ? [] : `${id}: ${reason}`)),
  };
}

function inExample([right, wrong]: Mistake["change"]): string[] {
  const source = readFileSync(packagePath("examples", "redis-driver.js"), "utf8");
  expect(source).toContain(right);
  const library = JSON.stringify(pathToFileURL(createRequire(import.meta.url).resolve("ioredis")));
  const path = join(scratch(), "driver.mjs");
  writeFileSync(path, source.replace(right, wrong).replace('"ioredis"', library));
  return ["--broker", "redis", "--driver", `node ${path}`];
}

async function beforeLibrdkafka([right, wrong]: Mistake["change"]): Promise<string[]> {
  const { command, env = {} } = await driverOf(librariesNamed("librdkafka")[0]).install(silently);
  const driver = quote(["env", ...Object.entries(env).map((entry) => entry.join("=")), ...command]);
  return ["--broker", "kafka", "--roles", "transactions", "--driver", `sed -u 's/${right}/${wrong}/' | ${driver}`];
}

export async function expectCaught({ change, isInTransactions, caughtIn, outcome, says }: Mistake): Promise<void> {
  const driver = isInTransactions ? await beforeLibrdkafka(change) : inExample(change);
  const { exitCode, result } = await runClients([caughtIn, ...driver]);
  const caught = result.cases.find(({ id }) => id.endsWith(`/driver/${caughtIn}`));
  expect({ outcome: caught?.outcome, reason: caught?.reason }).toEqual({
    outcome,
    reason: expect.stringMatching(says),
  });
  expect(exitCode).toBe(outcome === "fail" ? 1 : 3);
}
