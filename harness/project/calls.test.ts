// Settings that can't work, and input that is unread, give real verdicts with no cluster.
import { afterAll, expect, test } from "@jest/globals";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as imported from "../index.js";
import { packagePath } from "../support/package.js";

const { chaos, UnexpectedOutcome, validate, verify } = imported;
const scratch = mkdtempSync(join(tmpdir(), "brokerproof-calls-"));
afterAll(() => rmSync(scratch, { recursive: true }));

function keysFor(setting) {
  const folder = mkdtempSync(join(scratch, "c"));
  writeFileSync(join(folder, "redis.conf"), `appendonly yes\n${setting}\n`);
  return { files: [join(folder, "redis.conf")], nodes: 2, set: { sentinels: 3 }, out: join(folder, "run") };
}

test.each([
  ["fail", "requirepass x", "masterauth"],
  ["inconclusive", "include /elsewhere.conf", "nothing outside is read"],
])("an outcome of %s rejects, with its reason and the report", async (outcome, setting, reason) => {
  const keys = keysFor(setting);
  const error = await validate(keys, { env: { FORCE_COLOR: "1" } }).catch((thrown) => thrown);
  const report = join(keys.out, "report.html");
  expect(error).toBeInstanceOf(UnexpectedOutcome);
  expect(error.message).toContain(`The outcome of brokerproof validate is ${outcome}, not pass.`);
  expect(error.message).toContain(reason);
  expect(error.message).toContain(`Report: ${report}`);
  expect(error.result).toMatchObject({ outcome, report, folder: keys.out });
  expect(Object.keys(error.toJSON())).toEqual(["name", "message", "stack"]);
  expect(existsSync(report)).toBe(true);
});

test("an expected failure resolves, and an inconclusive run is not one", async () => {
  const result = await validate(keysFor("requirepass x"), { expect: "fail" });
  expect(result).toMatchObject({ outcome: "fail", validation: { cluster: { broker: "redis" } } });
  await expect(validate(keysFor("include /a.conf"), { expect: "fail" })).rejects.toThrow("is inconclusive, not fail");
});

test.each([
  [() => validate({ files: ["/no/such.conf"] }, { expect: ["fail", "inconclusive"] }), /^Can't read \/no\/such.conf/],
  [() => verify({ command: ["true"] }), /required option '--broker <name>' not specified/],
  [() => verify({ broker: "redis", command: ["true"], cwd: "/no/such" }), /^--cwd \/no\/such is no folder/],
  [() => chaos({ broker: "redis", sead: 1 }), /^chaos\(\): unknown key "sead". Did you mean "seed"\?/],
  [() => chaos({ broker: "redis", plan: true }), /"plan" is only for the command line/],
  [() => validate("redis.conf"), /^validate\(\) must be an object/],
  [() => validate({ set: new Map([["appendonly", "no"]]) }), /^validate\(\), "set": Give text/],
  [() => validate({ set: { appendonly: undefined } }), /appendonly has no plain value/],
  [() => validate(Promise.resolve({ require: ["power-loss"] })), /takes plain values/],
  [() => verify({ effects: () => "select 1" }), /takes plain values/],
  [() => validate({}, { expects: "fail" }), /but no expects/],
  [() => validate({}, { expect: "failed" }), /expect takes one or more of/],
])("bad input %# rejects with the cause", (call, message) => expect(call()).rejects.toThrow(message));

test("a process that dies with no result rejects with what it said", async () => {
  const env = { NODE_OPTIONS: "--require /no/such.cjs" };
  await expect(validate({}, { env })).rejects.toThrow(/ended with exit code 1 and no result.*no\/such.cjs/s);
});

test("a signal stops the call", async () => {
  const stop = new AbortController();
  const call = validate(keysFor("requirepass x"), { expect: "fail", signal: stop.signal });
  stop.abort(new Error("enough"));
  await expect(call).rejects.toThrow("enough");
});

test("Jest's require gets the names that import gets", () => {
  const required = createRequire(import.meta.url)(packagePath("dist/harness/commonjs/index.cjs"));
  expect(Object.keys(required).sort()).toEqual(Object.keys(imported).sort());
});
