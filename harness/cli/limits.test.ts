import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, describe, expect, test } from "@jest/globals";
import { execa } from "execa";
import { ack, history, jsonLines, send } from "../checks/testing.js";
import { HOLDS, literalRun, LOSES } from "../report/testing.js";
import { MAX_DEPTH } from "../support/json.js";
import { packagePath } from "../support/package.js";

let cwd;
beforeEach(() => void (cwd = mkdtempSync(join(tmpdir(), "limits-"))));
afterEach(() => rmSync(cwd, { recursive: true }));

/** `shell` sets up its surroundings. The time allows for a busy machine. */
const brokerproof = (args, shell = 'exec "$@"') =>
  execa(
    "bash",
    ["-c", shell, "-", process.execPath, "--max-old-space-size=128", packagePath("dist/bin/brokerproof.js"), ...args],
    { cwd, reject: false, timeout: 60_000, killSignal: "SIGKILL" },
  );

function write(name, content) {
  mkdirSync(dirname(join(cwd, name)), { recursive: true });
  writeFileSync(join(cwd, name), content);
}

async function expectRefusal(args, message) {
  const { exitCode, stdout, stderr } = await brokerproof(args);
  expect({ exitCode, stdout, stderr }).toEqual({ exitCode: 2, stdout: "", stderr: expect.stringMatching(message) });
  expect(stderr).toMatch(/^brokerproof: .{1,500}$/);
}

const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const listOf = (count, item) => `[${Array(count).fill(item).join()}]`;
const START = '{"type":"start","t":0,"format":1}\n';

describe("a schedule", () => {
  const head = '{"format":1,"broker":"redis","durationMs":1000,"eventsPerSecond":40,\n"faults":';

  test.each([
    ["replay", listOf(1_500_000, "{}"), /s\.json: line 2 passes the limit of 50,000 objects/],
    ["shrink", listOf(1_500_000, "{}"), /s\.json: line 2 passes the limit of 50,000 objects/],
    ["replay", listOf(49_000, "{}"), /s\.json is not a schedule: faults\.0\.kind/],
    ["replay", listOf(500_000, "0"), /s\.json is not a schedule: faults\.0/],
    ["replay", nested(100_000), /s\.json: line 2 is nested deeper than the limit of 256/],
    ["replay", "[]".padEnd(5_000_000), /s\.json: it is over the limit of 5 MB/],
    ["replay", '[\n{"kind":"kill",}]', /s\.json is not a schedule: .* on line 3/],
  ])("is refused by %s (%#)", async (command, faults, message) => {
    write("s.json", `${head}${faults}}`);
    await expectRefusal([command, "s.json"], message);
  });

  test("of the longest run that chaos draws is read", async () => {
    const faults = "kill,reset,worker-crash,postgres-kill";
    const plan = await brokerproof(`chaos --broker redis --duration 12h --faults ${faults} --plan --json`.split(" "));
    write("s.json", plan.stdout);
    const { stdout } = await brokerproof(["replay", "s.json", "--plan", "--json"]);
    expect(JSON.parse(stdout)).toEqual(JSON.parse(plan.stdout));
  });
});

describe("a result", () => {
  let run;
  beforeEach(async () => void (run = await literalRun(join(cwd, "run"), [{ id: "kafka/row/safe", records: HOLDS }])));
  const rewrite = (field, json) =>
    write("run/result.json", `${JSON.stringify(run).slice(0, -1)},\n"${field}":${json}}`);

  test.each([
    ["shard", '{"index":1,"count":1e9,"of":"job"}', /result\.json is shard 1 of 1000000000; .* limit of 999,999/],
    ["shard", '{"index":3,"count":2,"of":"job"}', /result\.json is shard 3 of 2/],
    ["shard", '{"index":1,"count":1.5,"of":"job"}', /result\.json is shard 1 of 1\.5/],
    ["validation", `{"a":${nested(100_000)}}`, /result\.json: line 2 is nested deeper than the limit of 256/],
    ["cases", listOf(3_000_000, "{}"), /result\.json: line 2 passes the limit of 2,000,000 objects/],
    ["cases", listOf(1_500_000, "{}"), /result\.json needs more than Node's heap limit of \d+ MB/],
    ["cases", listOf(200_000, "{}"), /result\.json is not a brokerproof result: cases\.0\.id/],
  ])("with a bad %s is refused (%#)", async (field, json, message) => {
    rewrite(field, json);
    await Promise.all(["check", "report"].map((command) => expectRefusal([command, "run"], message)));
  });

  test("with too many cases is refused", async () => {
    rewrite("cases", listOf(10_001, JSON.stringify(run.cases[0])));
    await expectRefusal(["report", "run"], /result\.json has 10,001 cases, over the limit of 10,000/);
  });

  test("that is too large is refused unread", async () => {
    truncateSync(join(cwd, "run/result.json"), 2e9);
    await expectRefusal(["check", "run"], /result\.json: it is over the limit of 536 MB/);
  });

  test("of the most shards names only the first that are missing", async () => {
    rewrite("shard", '{"index":1,"count":999999,"of":"job"}');
    const { exitCode, stdout } = await brokerproof(["report", "run", "--json"]);
    expect(exitCode).toBe(3);
    expect(JSON.parse(stdout).reason).toMatch(/^shards 2, 3, .{1,200} of 999999 are missing$/);
  });
});

describe("a history", () => {
  test.each([
    ["whole", `${nested(100_000)}}\n`],
    ["cut off", "[".repeat(100_000) + "\n"],
  ])("with a %s line that is nested too deep is refused", async (_, value) => {
    await literalRun(join(cwd, "run"), [{ id: "kafka/row/safe", records: HOLDS }]);
    write("run/kafka/row/safe/history.jsonl", `${START}{"type":"send","t":1,"event":"E1","value":${value}`);
    const message = /history\.jsonl: line 2 is nested deeper than the limit of 256/;
    await Promise.all(["check", "report"].map((command) => expectRefusal([command, "run"], message)));
  });

  test("that is nested to the limit, with brackets in its text, is judged", async () => {
    const value = JSON.parse(nested(MAX_DEPTH - 1));
    const id = `\\"${"[".repeat(1000)}`;
    write("h.jsonl", jsonLines(history(send(id, "key", 1, value), ack(id, "0"))));
    const { stdout } = await brokerproof(["check", "h.jsonl", "--json"]);
    expect(JSON.parse(stdout)).toEqual({ outcome: "fail", anomalies: { "lost-event": [id] } });
  });

  const sends = (length) => jsonLines(Array.from({ length }, (_, at) => ({ type: "send", t: 0, event: `E${at}` })));

  test("of 10 million events is refused before any is judged", async () => {
    write("h.jsonl", START);
    const tenth = Buffer.from(sends(1_000_000));
    for (let part = 0; part < 10; part++) appendFileSync(join(cwd, "h.jsonl"), tenth);
    await expectRefusal(["check", "h.jsonl"], /h\.jsonl passes the limit of 8,000,000 "send" records/);
  });

  test("that outgrows the heap is refused before V8 aborts", async () => {
    // Of a send, only its value stays on the heap.
    write("h.jsonl", START + sends(1_500_000).replaceAll("}", ',"value":[{}]}'));
    await expectRefusal(["check", "h.jsonl"], /h\.jsonl: line \d+ needs more than Node's heap limit of \d+ MB/);
  });
});

describe("a failure of the machine", () => {
  test.each([
    [100, "list"],
    [40, "--help"],
  ])("with %i file descriptors, %s says so in one line and exits 3", async (most, command) => {
    const { exitCode, stderr } = await brokerproof([command], `ulimit -n ${most}; exec "$@"`);
    expect({ exitCode, stderr }).toEqual({ exitCode: 3, stderr: expect.stringMatching(/^brokerproof: .+$/) });
  });

  // The limit on a file's size cuts a write short as a full disk does, and needs no /dev/full.
  test.each([
    ["check h.jsonl --json", 0, 3],
    ["check lost.jsonl", 0, 1],
    ["chaos --broker redis --plan --json", 1, 3],
    ["--version", 0, 3],
  ])("`%s` with room for %i kB of output exits %i", async (command, kilobytes, expected) => {
    write("h.jsonl", jsonLines(HOLDS));
    write("lost.jsonl", jsonLines(LOSES));
    const { exitCode, stderr } = await brokerproof(command.split(" "), `ulimit -f ${kilobytes}; exec "$@" >out`);
    expect(exitCode).toBe(expected);
    expect(stderr).toMatch(/^brokerproof: Can't write to standard output: EFBIG.*$/);
    expect(readFileSync(join(cwd, "out"))).toHaveLength(kilobytes * 1024);
  });
});

describe("a user's text starts no line and moves no cursor", () => {
  const TEXT = "a\n::error::b\r\u001b[2J ##[error]c";
  function expectHarmless({ stdout, stderr }) {
    const output = `${stdout}\n${stderr}`;
    expect(output).toContain("error::b");
    expect(output).not.toMatch(/^\s*::|##\[/m);
    expect(output.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  }

  test.each([
    [["check", TEXT]],
    [["report", TEXT]],
    [["replay", TEXT]],
    [["validate", TEXT]],
    [["list", TEXT]],
    [["list", "--cases", TEXT]],
    [["list", `--${TEXT}`]],
    [["chaos", "--seed", TEXT]],
    [[TEXT]],
  ])("in %j", async (args) => {
    const result = await brokerproof(args);
    expect(result.exitCode).toBe(2);
    expectHarmless(result);
  });

  test("in a stored run and its folder's name", async () => {
    const sections = [{ title: "::error::b", lines: ["::error::b", TEXT] }];
    await literalRun(join(cwd, TEXT), [{ id: "kafka/row/safe", records: LOSES }], { reason: TEXT, sections });
    expectHarmless(await brokerproof(["check", TEXT]));
    expectHarmless(await brokerproof(["report", TEXT, "--out", `${TEXT}2`]));
    expect(JSON.parse((await brokerproof(["check", TEXT, "--json"])).stdout)).toMatchObject({ reason: TEXT, sections });
  });
});

describe("validate's standard input", () => {
  const piped = (command, ...args) => brokerproof(["validate", "-", ...args], `${command} | "$@"`);

  test("is read like a file", async () => {
    const { stdout } = await piped("echo appendonly yes", "--explain", "--json");
    expect(JSON.parse(stdout).clusters[0].settings.appendonly).toMatchObject({ value: "yes", source: "stdin:1" });
  });

  test.each([
    ["true", "it is empty"],
    ["yes", "over the limit of 5 MB"],
  ])("from `%s` is refused", async (command, message) => {
    expect(await piped(command)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  });

  test("with something unread starts nothing, and is inconclusive to `check` too", async () => {
    const { exitCode, stdout } = await piped(
      "printf 'appendonly yes\\ninclude /x.conf'",
      "--nodes=1",
      "--out=run",
      "--json",
    );
    expect([exitCode, JSON.parse(stdout)]).toMatchObject([3, { runtime: "none", outcome: "inconclusive" }]);
    expect(await brokerproof(["check", "run"])).toMatchObject({ exitCode: 3 });
  });
});
