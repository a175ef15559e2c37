import { expect, test } from "@jest/globals";
import { readText } from "../support/text.js";
import { defaultPayloads } from "./payloads.js";
import { example, expectOutcome, openBench, QUEUED_MS } from "./testing.js";

const bench = openBench();

// For Redis under a shell that stays, as real consumers run under wrappers.
const COMMANDS = {
  redis: () => ["sh", "-c", '"$0" "$@"; exit', process.execPath, example("redis.js")],
  kafka: () => [process.execPath, example("kafka.js")],
  pulsar: () => ["env", `PULSAR_CLIENT=${bench.pulsarClient}`, process.execPath, example("pulsar.js")],
};

const SHORT_TIMERS = { startMs: 60_000, holdMs: 1000, patienceMs: 60_000 };
const WHOLE_TABLES = { effects: undefined };
/** For the mistakes that are convicted by running out of patience. */
const IMPATIENT = { patienceMs: 8000 };
const ORDERS = {
  ...WHOLE_TABLES,
  ...IMPATIENT,
  schema: readText(example("orders.sql")),
  request: { method: "POST", path: "/orders" },
};

const verifyAll = (broker, mistake, windows, changes) =>
  bench.verify(windows, {
    broker,
    command: [
      ...(changes?.request ? [process.execPath, example("orders.js")] : COMMANDS[broker]()),
      ...(mistake ? [mistake] : []),
    ],
    effects: "select event_id from payments",
    ...SHORT_TIMERS,
    ...changes,
  });

const verify = async (broker, mistake, window, changes) => (await verifyAll(broker, mistake, [window], changes))[0];

const TWO_TOPICS = ["TOPIC", "REFUNDS_TOPIC"].map((variable) => ({ variable, payloads: defaultPayloads }));

// The long tier has every window on every broker, with the default timers.
test.concurrent.each([
  ["redis", "payments", undefined, undefined, {}],
  ["redis", "balances", "balance", ["hot-key", "after-commit"], WHOLE_TABLES],
  ["redis", "calls with a key", "charges", ["commit-reply-lost", "write-fails"], WHOLE_TABLES],
  [
    "redis",
    "an outbox",
    "outbox",
    ["before-write", "paused", "serialization-failure"],
    { ...ORDERS, patienceMs: 60_000 },
  ],
  ["kafka", "two topics", undefined, ["before-write", "hot-key", "malformed"], { ...WHOLE_TABLES, inputs: TWO_TOPICS }],
  ["pulsar", "payments", undefined, ["after-commit", "malformed"], {}],
])(
  "a correct %s service with %s passes",
  async (broker, _, variant, windows, changes) => {
    for (const result of await verifyAll(broker, variant, windows, changes)) expectOutcome(result, "pass");
  },
  QUEUED_MS,
);

test.concurrent.each([
  ["redis", "no-inbox", "given-twice", {}, /^duplicate-effect \(E10\) when an event was given twice in a row/],
  [
    "redis",
    "inbox-in-memory",
    "after-commit",
    {},
    /^duplicate-effect \(E8\) after a crash just after its "INSERT INTO payments \(event_id, order_id\) VALUES \(\?, \?\)"/,
  ],
  ["redis", "acks-first", "database-held", {}, /^missing-effect \(E10\).*\nUsual fix: .*Acknowledge/],
  [
    "redis",
    "acks-in-transaction",
    "before-write",
    {},
    /^missing-effect .* before its COMMIT.*\n.*It confirms an event before it commits/,
  ],
  ["redis", "acks-at-shutdown", "graceful-stop", {}, /^missing-effect .* after SIGTERM.*\nUsual fix: On SIGTERM/],
  [
    "redis",
    "retries-later",
    "commit-reply-lost",
    { holdMs: 4000 },
    /^duplicate-effect \(E8\) after the reply was lost/,
  ],
  ["redis", "never-claims", "database-held", IMPATIENT, /^missing-effect \(E10.*\nUsual fix: .*XAUTOCLAIM/],
  [
    "redis",
    "inbox-apart",
    "before-write",
    IMPATIENT,
    /^missing-effect .* before its "INSERT INTO payments.*\n.*one transaction/,
  ],
  ["redis", "swallows-errors", "write-fails", {}, /^missing-effect \(E10\) after a write failed/],
  [
    "redis",
    "gives-up",
    "deadlock",
    {},
    /^missing-effect .* with 40P01, try after try\nUsual fix: .* after 10 attempts/,
  ],
  ["redis", "retries-past-inbox", "commit-reply-lost", {}, /^duplicate-effect \(E14\) after the reply was lost/],
  [
    "redis",
    "claims-at-start",
    "commit-reply-lost",
    { ...WHOLE_TABLES, ...IMPATIENT },
    /^missing-effect .* reply was lost to its XREADGROUP[^]*XAUTOCLAIM/,
  ],
  ["redis", "gives-up-charging", "write-fails", IMPATIENT, /^missing-effect .* 503, try after try[^]*after 3 attempts/],
  ["redis", "swallows-update-errors", "read-only", {}, /^missing-effect .* with 25006/],
  ["redis", "check-then-insert", "two-instances", {}, /^duplicate-effect .* at once\n.*unique key/],
  ["redis", "check-then-insert", "paused", {}, /^duplicate-effect .* after it was frozen before its "INSERT/],
  ["redis", "backwards", "hot-key", { keepsOrder: true }, /^reordered-effect .* one batch had several events of a key/],
  [
    "redis",
    "lost-update",
    "hot-key",
    WHOLE_TABLES,
    /^a wrong result in balances \(E\d+\).*\nbalances has cents = \d+ in the row \(order_id = order-/,
  ],
  ["redis", "balance-without-inbox", "given-twice", WHOLE_TABLES, /^duplicate-effect \(E\d+.*\nbalances has cents = /],
  [
    "redis",
    "charges-without-key",
    "before-write",
    {},
    /^duplicate-effect .*\nE\d+ has 2 calls to POST \/charges[^]*Idempotency-Key/,
  ],
  ["redis", undefined, "malformed", { failsOnStall: true, ...IMPATIENT }, /gets past a malformed event/],
  [
    "redis",
    "dual-write",
    "before-write",
    ORDERS,
    /^vanished-event .* before its XADD\nE\d+ has 0 messages on OUT_TOPIC[^]*outbox/,
  ],
  [
    "redis",
    "publishes-first",
    "before-write",
    ORDERS,
    /^missing-effect .* before its COMMIT[^]*It published what it never committed/,
  ],
  ["kafka", "commits-first", "database-held", {}, /^missing-effect \(E10\)/],
  ["pulsar", "acks-first", "database-held", {}, /^missing-effect \(E10\)/],
])(
  "the %s service with the mistake %s fails %s",
  async (broker, mistake, window, changes, reason) => {
    const result = await verify(broker, mistake, window, changes);
    expectOutcome(result, "fail");
    expect(result.reason).toMatch(reason);
  },
  QUEUED_MS,
);

test.concurrent(
  "a dead letter is accounted for only in a table that the user names",
  async () => {
    const [named, unnamed] = await Promise.all([
      verify("redis", "dead-letters", "read-only", { ...WHOLE_TABLES, deadLetterTable: "dead_letters" }),
      verify("redis", "dead-letters", "read-only", { patienceMs: 5000 }),
    ]);
    expectOutcome(named, "pass");
    expect(named.claims).toEqual([{ name: expect.stringMatching(/^E\d+ ended among its dead letters/), holds: true }]);
    expectOutcome(unnamed, "inconclusive");
    expect(unnamed.reason).toMatch(/--dead-letter-table dead_letters/);
  },
  QUEUED_MS,
);

test.concurrent(
  "a dead letter in a topic that the user names is accounted for",
  async () => {
    const result = await verify("redis", undefined, "deadlock", {
      ...WHOLE_TABLES,
      deadLetterVariable: "DEAD_LETTERS",
    });
    expectOutcome(result, "pass");
    expect(result.claims).toEqual([{ name: expect.stringMatching(/ended among its dead letters/), holds: true }]);
  },
  QUEUED_MS,
);

test.concurrent(
  "a consumer that takes nothing over is sent the frozen one's event again",
  async () => expectOutcome(await verify("redis", "never-claims", "paused"), "pass"),
  QUEUED_MS,
);

test.concurrent.each([
  ["commit-reply-lost", "polls", /the broker has handed out E\d+, and the tap has held that reply/],
  ["broker-restart", undefined, /the server has answered its COMMIT after .* while the broker was down/],
  ["hot-key", "locks-key", /the other instance has been given a later event, and has left it unapplied/],
])(
  "%s proves its fault on a correct consumer (%s)",
  async (window, variant, proof) => {
    const result = await verify("redis", variant, window);
    expectOutcome(result, "pass");
    expect(bench.historyOf(result)).toMatch(proof);
  },
  QUEUED_MS,
);

test.concurrent(
  "hot-key is inconclusive where nothing shows that the other instance got an event",
  async () => {
    const command = ["env", "CONSUMER_NAME=both", ...COMMANDS.redis(), "locks-key"];
    const result = await verify("redis", undefined, "hot-key", { command, patienceMs: 7000 });
    expectOutcome(result, "inconclusive");
    expect(result.reason).toMatch(/was not seen to take any of 4 later events[^]*--accept hot-key/);
  },
  QUEUED_MS,
);

test.concurrent(
  "a consumer that drops the events of known keys passes only once that is accepted",
  async () => {
    const [plain, accepted] = await Promise.all(
      [[], ["dropped-events"]].map((acceptedRisks) =>
        verify("redis", "inbox-by-key", "given-twice", { ...WHOLE_TABLES, acceptedRisks }),
      ),
    );
    expectOutcome(plain, "inconclusive");
    expect(plain.reason).toMatch(/for E4.* E5 .*whose keys it had seen before[^]*--accept dropped-events/);
    expectOutcome(accepted, "pass");
    expect(accepted.claims).toEqual([{ name: expect.stringMatching(/left no row, call or message/), holds: true }]);
  },
  QUEUED_MS,
);

const usualSchema = readText(example("schema.sql"));
/** Each insert into the table first runs these statements, as if the consumer had sent them. */
const schemaWith = (tables, table, statements) => ({
  path: "schema.sql",
  content: `${usualSchema.content} ${tables};
    CREATE FUNCTION also() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${statements}; RETURN NEW; END $$;
    CREATE TRIGGER also BEFORE INSERT ON ${table} FOR EACH ROW EXECUTE FUNCTION also();`,
});
const upserting = (column, change) =>
  schemaWith(
    `ALTER TABLE payments ADD ${column}`,
    "payments",
    `UPDATE payments SET ${change} WHERE event_id = NEW.event_id; IF FOUND THEN RETURN NULL; END IF`,
  );

test.concurrent.each([
  [
    "groups",
    "no-inbox",
    "given-twice",
    { effects: "select event_id from payments group by 1" },
    /E\d+ made \d changes to payments/,
  ],
  [
    "reads upserts",
    "no-inbox",
    "given-twice",
    { schema: upserting("paid int DEFAULT 1", "paid = paid + 1") },
    /is an UPDATE/,
  ],
  [
    "reads an inbox with a hashed key",
    "no-inbox",
    "given-twice",
    {
      schema: schemaWith(
        "CREATE TABLE seen (id uuid PRIMARY KEY, event_id text)",
        "payments",
        "INSERT INTO seen VALUES (md5(NEW.event_id)::uuid, NEW.event_id) ON CONFLICT DO NOTHING",
      ),
      effects: "select event_id from seen",
    },
    /changes to payments[^]*--accept writes:payments/,
  ],
  [
    "reads the inbox",
    "inbox-apart",
    "before-write",
    { effects: "select event_id from inbox" },
    /made 0 changes to payments/,
  ],
])(
  "a query that %s gives the mistake %s no pass in %s",
  async (_, mistake, window, changes, reason) => {
    const result = await verify("redis", mistake, window, changes);
    expectOutcome(result, "inconclusive");
    expect(result.reason).toMatch(/^the --effects query can't show a repeat/);
    expect(result.reason).toMatch(reason);
  },
  QUEUED_MS,
);

test.concurrent.each([
  [
    "logs each delivery",
    undefined,
    {
      schema: schemaWith("CREATE TABLE deliveries (id text)", "inbox", "INSERT INTO deliveries VALUES (NEW.event_id)"),
      acceptedTables: ["deliveries"],
    },
    ["--effects does not count the uneven writes to deliveries"],
  ],
  [
    "only stamps the time on a repeat",
    "no-inbox",
    { schema: upserting("seen_at timestamptz, ADD UNIQUE (event_id)", "seen_at = now()") },
    [],
  ],
])(
  "a consumer that %s passes",
  async (_, mistake, changes, claims) => {
    const result = await verify("redis", mistake, "given-twice", changes);
    expectOutcome(result, "pass");
    expect(result.claims.map(({ name }) => name)).toEqual(claims);
  },
  QUEUED_MS,
);

test.concurrent(
  "a restart may take longer than the patience",
  async () => {
    const command = ["sh", "-c", 'sleep 6; exec "$@"', "sh", ...COMMANDS.redis()];
    expectOutcome(await verify("redis", undefined, "given-twice", { command, patienceMs: 4000 }), "pass");
  },
  QUEUED_MS,
);
