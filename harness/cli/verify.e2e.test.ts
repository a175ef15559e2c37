import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { packagePath } from "../support/package.js";
import { startBrokerproof } from "./testing.js";

const scratch = mkdtempSync(join(tmpdir(), "brokerproof-verify é "));
afterAll(() => rmSync(scratch, { recursive: true }));

const example = (name) => packagePath("fixtures", "consumers", name);
const consumer = [process.execPath, example("redis.js")];
const orders = [process.execPath, example("orders.js"), "dual-write"];
const silent = [process.execPath, "-e", "require('http').createServer().listen(process.env.PORT)"];
const brokerproof = (...args) => startBrokerproof(args, { cwd: scratch });

/** Later flags override these. */
const usual = ["--broker", "redis", "--schema", example("schema.sql"), "--effects", "select event_id from payments"];
const verify = (flags, command) => brokerproof("verify", ...usual, "--start-timeout", "60", ...flags, "--", ...command);

function file(name, content) {
  writeFileSync(join(scratch, name), content);
  return name;
}

test("a consumer with its own payload, which deletes what it reads, is convicted and can be judged again", async () => {
  const script = `
    import { Redis } from "ioredis";
    import pg from "pg";
    const { BROKER_URL, TOPIC, GROUP, DATABASE_URL } = process.env;
    const [redis, db] = [new Redis(BROKER_URL), new pg.Pool({ connectionString: DATABASE_URL })];
    await db.query("CREATE TABLE IF NOT EXISTS charges (id uuid PRIMARY KEY)");
    console.log("ready");
    for (;;) {
      const [[, [[id, [, data]]]]] = await redis.xreadgroup("GROUP", GROUP, "a", "COUNT", 1, "BLOCK", 0, "STREAMS", TOPIC, ">");
      await redis.multi().xack(TOPIC, GROUP, id).xdel(TOPIC, id).exec();
      await db.query("INSERT INTO charges VALUES ($1) ON CONFLICT DO NOTHING", [data.split(";")[1]]);
    }`;
  const flags = ["--payload", file("charge.txt", "\uFEFFcharge;{{uuid}}\r\n"), "--effects", "select id from charges;"];
  const { exitCode, stdout } = await verify(
    [...flags, "--window", "database-held", "--hold", "1", "--out", "own", "--json"],
    ["sh", "-c", 'cd "$0" && exec "$@"', packagePath(), process.execPath, "--input-type=module", "-e", script],
  );
  expect(JSON.parse(stdout).cases).toMatchObject([
    { id: "redis/verify/database-held", outcome: "fail", anomalies: { "missing-effect": ["E10"] } },
  ]);
  expect(exitCode).toBe(1);
  expect(readFileSync(join(scratch, "own/redis/verify/database-held/logs/consumer-1.log"), "utf8")).toMatch(
    /ready\n.*killed\n.*started\nready/,
  );
  expect((await brokerproof("check", "own")).exitCode).toBe(1);
});

test("a module's headers and bytes reach the service, and a database in its own config is out of its reach", async () => {
  const dialled = [];
  const [real, registry] = ["real", "registry"].map((name) =>
    createServer((socket) => socket.end(String(dialled.push(name)))),
  );
  for (const server of [real, registry]) await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const module = `export default ({ uuid }: { uuid: string }) => ({ headers: { ce_id: uuid }, bytes: Uint8Array.of(0, 255) });`;
  const script = `
    import { connect } from "node:net";
    import { Redis } from "ioredis";
    import pg from "pg";
    for (const port of process.argv.slice(1)) connect(port, "127.0.0.1").on("error", () => {}).resume();
    const { BROKER_URL, TOPIC, GROUP, DATABASE_URL } = process.env;
    const [redis, db] = [new Redis(BROKER_URL), new pg.Pool({ connectionString: DATABASE_URL })];
    for (;;) {
      const [[, [[id, [, data, , uuid]]]]] = await redis.xreadgroupBuffer("GROUP", GROUP, "a", "COUNT", 1, "BLOCK", 0, "STREAMS", TOPIC, ">");
      if (data.toString("hex") !== "00ff") process.exit(1);
      await db.query("INSERT INTO inbox VALUES ($1) ON CONFLICT DO NOTHING", [String(uuid)]);
      await redis.xack(TOPIC, GROUP, id);
    }`;
  const [realPort, registryPort] = [real, registry].map((server) => String(server.address().port));
  const flags = [
    "--payload",
    file("event.ts", module),
    "--effects",
    "select event_id from inbox",
    "--reach",
    registryPort,
  ];
  const { exitCode, stdout, stderr } = await verify(
    [...flags, "--window", "given-twice", "--hold", "0.5"],
    [
      "sh",
      "-c",
      'cd "$0" && exec "$@"',
      packagePath(),
      process.execPath,
      "--input-type=module",
      "-e",
      script,
      realPort,
      registryPort,
    ],
  );
  expect(stdout).toMatch(/Its steps\n +1. "INSERT INTO inbox VALUES \(\?\) ON CONFLICT DO NOTHING"\n +2. XACK\n/);
  expect(stdout).toContain("PASS 1 case: 1 held; --window left out 14 of 15 windows (");
  expect(exitCode).toBe(0);
  // Where the system can't seal it in, the user must be told.
  const isOpen = /can reach any address/.test(stderr);
  expect(new Set(dialled)).toEqual(new Set(isOpen ? ["real", "registry"] : ["registry"]));
  expect(isOpen && process.platform === "linux" && process.getuid() === 0).toBe(false);
});

test("a window that times out is inconclusive, in the run and in check, until it is accepted", async () => {
  const command = ["sh", "-c", '[ "$BROKERPROOF_INSTANCE" = 1 ] && exec "$@"; exec sleep 600', "sh", ...consumer];
  const flags = ["--window", "write-fails,paused", "--hold", "0.5", "--start-timeout", "10", "--patience", "5"];
  const { exitCode, stdout } = await verify([...flags, "--out", "late", "--json"], command);
  const outcomes = [
    { outcome: "inconclusive", reason: expect.stringMatching(/did not take .* --patience.*\n.* --accept paused/) },
    { id: "redis/verify/write-fails", outcome: "pass" },
  ];
  expect({ exitCode, ...JSON.parse(stdout) }).toMatchObject({ exitCode: 3, cases: outcomes });
  const checked = await brokerproof("check", "late", "--json");
  expect({ exitCode: checked.exitCode, ...JSON.parse(checked.stdout) }).toMatchObject({ exitCode: 3, cases: outcomes });

  const accepted = await verify([...flags, "--accept", "paused", "--out", "accepted"], command);
  for (const run of [accepted, await brokerproof("check", "accepted")]) {
    expect(run.stdout).toMatch(/^PASS .*; risks accepted: paused \(/m);
    expect(run.stdout).toMatch(/Accepted, and not tested: paused/);
    expect(run.exitCode).toBe(0);
  }
});

test("no secret of the command or its environment reaches the run folder, the terminal or the job summary", async () => {
  const env = { PAYMENTS_TOKEN: "hush-variable", GITHUB_STEP_SUMMARY: join(scratch, "job-summary.md") };
  // It tells them to its log, one of them in two parts, then to Postgres's log, to the broker and to its table.
  const script = `
    import { setTimeout as delay } from "node:timers/promises";
    import { Redis } from "ioredis";
    import pg from "pg";
    const { BROKER_URL, TOPIC, GROUP, DATABASE_URL, PAYMENTS_TOKEN: token, INNER_SECRET } = process.env;
    const [redis, db] = [new Redis(BROKER_URL), new pg.Pool({ connectionString: DATABASE_URL })];
    process.stdout.write("got " + token.slice(0, 7));
    await delay(100);
    console.log(token.slice(7), INNER_SECRET, DATABASE_URL, ...process.argv.slice(1));
    await db.query("SELECT '" + token + "'::int").catch(() => {});
    for (;;) {
      const [[, [[id, [, data]]]]] = await redis.xreadgroup("GROUP", GROUP, token, "COUNT", 1, "BLOCK", 0, "STREAMS", TOPIC, ">");
      const { eventId } = JSON.parse(data);
      await db.query("INSERT INTO payments (event_id, order_id) SELECT unnest($1::text[]), ''", [eventId === "E2" ? [eventId, token] : [eventId]]);
      await redis.xack(TOPIC, GROUP, id);
    }`;
  const shell = ["sh", "-c", `cd "$0" && INNER_SECRET='hush inner' exec "$@"`, packagePath()];
  const words = ["--api-key=hush-flag", "--password", "hush-word", "amqp://me:hush-url@127.0.0.1/"];
  const command = [...shell, process.execPath, "--input-type=module", "-e", script, "--", ...words];
  const flags = [...usual, "--start-timeout", "60", "--window", "given-twice", "--out", "secrets"];
  const { exitCode, stdout, stderr } = await startBrokerproof(["verify", ...flags, "--", ...command], {
    cwd: scratch,
    env,
  });
  expect(exitCode).toBe(1);

  const files = readdirSync(join(scratch, "secrets"), { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const texts = Object.fromEntries(
    files.map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), "latin1")]),
  );
  Object.assign(texts, { stdout, stderr, job: readFileSync(env.GITHUB_STEP_SUMMARY, "latin1") });
  expect(Object.keys(texts).filter((name) => texts[name].includes("hush"))).toEqual([]);
  expect(texts["consumer-1.log"]).toMatch(
    /got \*{3} \*{3} postgresql:\/\/\w+:\*{3}@.* --api-key=\*{3} --password \*{3}/,
  );
  expect(texts["postgres.log"]).toContain("SELECT '***'::int");
  expect(texts["history.jsonl"]).toContain('"event":"***"');
  expect(JSON.parse(texts["result.json"]).cases[0].rerun).toContain("amqp://me:***@127.0.0.1/");
});

test.each([
  ["accepts every window", ["--window", "paused", "--accept", "paused"], consumer, /leaves no window/],
  ["has its flag before the --", ["--api-key=hush-flag"], consumer, /unknown option '--api-key=\*{3}'/],
  ["exits at once", [], ["sh", "-c", "echo no such module; exit 4"], /exited with code 4 .*\n.*\n\| no such module/],
  ["never connects", ["--start-timeout", "1"], ["sleep", "60"], /did not connect within 1.0 s/],
  ["has a wrong query", ["--effects", "select eventid from payments"], consumer, /column "eventid" does not exist/],
  ["has a wrong schema", ["--schema", file("bad.sql", "-- é\n\ncreate tabel t ();")], consumer, /bad.sql:3: syntax/],
  ["hides duplicates", ["--effects", "select distinct event_id from payments"], consumer, /DISTINCT would hide/],
  ["floods its log", ["--start-timeout", "3"], ["yes"], /did not connect[^]*floods its log with \d+ MiB/],
  [
    "ignores an unknown column",
    ["--ignore", "payments.x", "--hold", "1"],
    consumer,
    /no table or column named payments.x/,
  ],
  ["names one topic twice", ["--topic", "A", "--dead-letter-topic", "A"], consumer, /A can name only one topic/],
  ["asks for no route", ["--request", "/orders"], consumer, /Give a method and a path/],
  ["has a wrong route", ["--request", "POST /order"], orders, /answered its first request with 404/],
  ["never answers", ["--request", "POST /", "--patience", "1"], silent, /gave no 2xx answer in 1.0 s/],
  ["has no id in its payload", ["--payload", file("bad.json", "{}")], consumer, /must carry the event's id/],
])("a set-up that %s is refused with the cause", async (_, flags, command, cause) => {
  const { exitCode, stdout, stderr } = await verify(["--jobs", "1", ...flags], command);
  expect(stderr).toMatch(cause);
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: "" });
});
