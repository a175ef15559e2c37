import { expect, test } from "@jest/globals";
import { droppedEvents } from "./dropped-events.js";
import { Effects } from "./effects.js";
import { environmentFor } from "./environment.js";
import { eventsNamedIn } from "./event-ids.js";
import { missAt } from "./examination.js";
import { unevenWrites } from "./hidden-repeats.js";
import { defaultPayloads, payloadsFromModule, payloadsFromTemplate } from "./payloads.js";
import { whyUnknown } from "./story.js";
import { commitPointsOf, pointsOf } from "./writes.js";

const event = (number) => ({ id: `E${number}`, key: "order-3", seq: 2 });
const template = (content) => payloadsFromTemplate({ path: "payload.json", content });

test("the default payload is the contract's", async () => {
  expect((await defaultPayloads(event(7))).payload).toBe('{"eventId":"E7","key":"order-3","sequence":2}');
});

test.each(["{{eventId}}", '{"id": "{{ uuid }}"}', '{"id":{{number}},"n":{{keyNumber}}}', '{"id":"pay_{{eventId}}"}'])(
  "an event is found again in %s",
  async (content) => {
    for (const number of [1, 10, 101, 99_999]) {
      expect(eventsNamedIn((await template(content)(event(number))).payload)).toEqual([`E${number}`]);
    }
  },
);

test.each([
  ["{{eventid}}", "{{eventid}} is unknown"],
  ["{{constructor}}", "{{constructor}} is unknown"],
  ['{"key":"{{key}}"}', "must carry the event's id"],
  ["x{{eventId}}", "must carry the event's id"],
])("the template %s is refused", (content, cause) => expect(() => template(content)).toThrow(cause));

test("a module's bytes, key and headers reach the broker as they are", async () => {
  const make = async ({ uuid, keyNumber }) => ({
    bytes: Uint8Array.of(0, 255, keyNumber),
    key: "k",
    headers: { id: uuid },
  });
  const { envelope } = await (await payloadsFromModule("make.js", make))(event(7));
  expect(envelope).toEqual({ key: "k", headers: { id: "7e570000-0000-4000-8000-000000000007" }, bytes: "AP8D" });
});

test.each([
  [undefined, /must have a function/],
  [() => "text", /what make.js returns/],
  [() => ({ value: "text" }), /"bytes": give a string/],
  [() => ({ bytes: "", headers: { n: 1 } }), /"headers.n"/],
  [() => ({ bytes: Buffer.alloc(500_001) }), /over the limit of 500 KB/],
  [() => Promise.reject(new Error("no schema")), /make.js failed for E\d+: no schema/],
])("the payload module %s is refused", (make, cause) =>
  expect(payloadsFromModule("make.js", make)).rejects.toThrow(cause),
);

test.each([
  [["E2", "pay_E1"], [1, 1], false],
  [["E1", "7e570000-0000-4000-8000-000000000002"], [1, 1], false],
  [["E1"], [1, 0], false],
  [["E1", "E2", "pay_E2"], [1, 2], true],
  [["E1", "E2", "E3"], [1, 1], true],
  [["E1", "refund_E2"], [1, 0], true],
])("of two events, the rows %j count as %j, with a surplus: %s", async (rows, counts, hasSurplus) => {
  const effects = new Effects(async () => rows);
  for (const number of [1, 2]) effects.expect({ ...event(number), payload: `{"id":"pay_E${number}"}` });
  await effects.read();
  expect([effects.count("E1"), effects.count("E2"), effects.hasSurplus]).toEqual([...counts, hasSurplus]);
});

test("the command inherits no address of a real broker or database", () => {
  const elsewhere = ["DATABASE_URL", "PGHOST", "PGHOSTADDR", "PGSERVICE", "REDIS_URL", "KAFKA_BROKERS", "DB_HOST"];
  const inherited = {
    ...Object.fromEntries(elsewhere.map((name) => [name, "production.invalid"])),
    SPRING_KAFKA_BOOTSTRAP_SERVERS: "production.invalid",
    STORE: "postgres://production.invalid/shop",
    PATH: "/bin",
    KAFKA_HEAP_OPTS: "-Xmx1g",
  };
  const env = environmentFor(inherited, "postgresql://u:p@127.0.0.1:2/d", { TOPIC: "t" });
  expect(JSON.stringify(env)).not.toContain("production");
  expect(env).toMatchObject({ PATH: "/bin", KAFKA_HEAP_OPTS: "-Xmx1g", TOPIC: "t", PGPORT: "2", PGDATABASE: "d" });
});

test("each kind of write is a crash point, and each kind of transaction about an event a commit point", () => {
  const write = (transaction, operation, table, ...events) => ({
    transaction,
    operation,
    table,
    events,
    statement: "",
  });
  const writes = ["E1", "E2"].flatMap((id) => [
    write(`${id}a`, "INSERT", "inbox", id),
    write(`${id}b`, "UPDATE", "heartbeat"),
    write(`${id}c`, "UPDATE", "balances"),
    write(`${id}c`, "UPDATE", "inbox", id),
    write(`${id}c`, "INSERT", "payments", id),
  ]);
  const names = (points) => points.map(({ operation, table }) => `${operation} ${table}`).join();
  expect(names(pointsOf(writes))).toBe("INSERT inbox,UPDATE heartbeat,UPDATE balances,UPDATE inbox,INSERT payments");
  expect(names(commitPointsOf(writes))).toBe("INSERT inbox,UPDATE inbox");
});

const [timedOut, bypassed] = [{ why: "timed out" }, { why: "bypassed", wasBypassed: true }];
const rare = missAt({ isRare: true }, bypassed);

test.each([
  [[undefined, undefined], [], undefined],
  [[undefined, rare], [], "rare-steps"],
  [[undefined, rare], ["dropped-events"], "rare-steps"],
  [[undefined, rare], ["rare-steps"], undefined],
  [[undefined, missAt({ isRare: false }, bypassed)], ["rare-steps"], "paused"],
  [[undefined, missAt({ isRare: true }, timedOut)], ["rare-steps"], "paused"],
  [[rare, timedOut, undefined], [], "paused"],
  [[rare], ["rare-steps"], "paused"],
  [[], [], "paused"],
])("rounds with the misses %j, where %j is accepted, leave the user to accept %s", (misses, accepted, risk) =>
  expect(whyUnknown("paused", misses, accepted)?.risk).toBe(risk),
);

// In turn: "1" sends E1, "a1" is a row that names it, "a" one that names none, "h" a heartbeat, and "c" confirms all.
test.each([
  ["a row for each", "1 a1 c 2 a2 c", []],
  ["no row for the second", "1 a1 c 2 c", ["E2"]],
  ["a total for each", "1 a c 2 a c", []],
  ["a total, but not for the last", "1 a a c 2 c", ["E2"]],
  ["a total, but not for one in between", "1 a c 2 c 3 a c", ["E2"]],
  ["one total for a batch", "1 2 3 a c", []],
  ["only a heartbeat for the second", "1 a c 2 h c", ["E2"]],
])("a service that leaves %s has dropped the right events", (_, story, dropped) => {
  const sendings = [];
  let [marks, confirmed] = [[], new Set()];
  for (const word of story.split(" ")) {
    if (word === "c") confirmed = new Set(sendings.map((each) => each.event.id));
    else if (/^\d/.test(word)) sendings.push({ event: event(word), marks, confirmed });
    else marks = [...marks, { kind: "table", name: word[0], event: word[1] ? `E${word[1]}` : "" }];
  }
  const final = marks.filter(({ name }) => name !== "h");
  expect(droppedEvents(sendings, final).map(({ id }) => id)).toEqual(dropped);
});

test.each([
  ["as many as before", ["E3", ""], []],
  ["one more that names it", ["E3", "E3", ""], ["E3 made 2 changes to t where an event with no fault made 1"]],
  ["none that names it", [""], ["E3 made 0 changes to t where an event with no fault made 1"]],
  ["one more that names no event", ["E3", "", ""], ["3 events made 4 changes to rows of t that name no event"]],
])("an event's writes are held against the baseline's: %s", (_, later, found) => {
  const rows = (names) => names.map((name) => ({ table: "t", about: name ? [name] : [], isChange: true }));
  const baseline = { events: ["E1", "E2"], writes: rows(["E1", "", "E2", ""]) };
  const writes = [...baseline.writes, ...rows(later), { table: "t", about: ["E3"], isChange: false }];
  expect(unevenWrites(writes, baseline, ["E1", "E2", "E3"]).map(({ description }) => description)).toEqual(found);
});
