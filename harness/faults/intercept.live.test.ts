// What each interception does to real servers' traffic. `npm run test:docker` runs this in containers too.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import { redis } from "../brokers/redis/plan.js";
import { REDIS } from "../brokers/redis/program.js";
import { chooseRuntime } from "../runtime/choose.js";
import { Deployment } from "../runtime/deployment.js";
import { TOXIPROXY } from "../runtime/install/toxiproxy.js";
import { tapClientLinks } from "../runtime/tap/on-links.js";
import { openRunner } from "../runner/testing.js";
import { silently } from "../support/progress.js";
import { condition, until } from "../support/wait.js";
import { holdRequest } from "./hold-request.js";
import { intercept } from "./intercept.js";
import { kill } from "./kill.js";

describe("on a connection to Redis", () => {
  const logs = mkdtempSync(join(tmpdir(), "brokerproof-tap-"));
  let deployment, cluster, tap, client;

  beforeAll(async () => {
    const { runtime } = await chooseRuntime();
    await runtime.provide([TOXIPROXY, REDIS, "tap"], silently);
    deployment = await Deployment.start(runtime, redis().lay, logs);
    cluster = await redis().start(deployment);
  });
  afterAll(async () => {
    await cluster?.close();
    await deployment?.stop();
    rmSync(logs, { recursive: true });
  });

  async function dial() {
    const socket = connect(deployment.links({ from: "client" })[0].spec.listenPort, "127.0.0.1");
    const line = { socket, heard: "", say: (...commands) => socket.write(commands.join("\r\n") + "\r\n") };
    socket.on("data", (bytes) => (line.heard += bytes)).on("error", () => undefined);
    await once(socket, "connect");
    return line;
  }

  beforeEach(async () => {
    await cluster.probe.on("redis-1").flushall();
    tap = await tapClientLinks(deployment);
    client = await dial();
  });
  afterEach(async () => {
    client.socket.destroy();
    await tap[Symbol.asyncDispose]();
  });

  const stored = () => cluster.probe.on("redis-1").lrange("list", 0, -1);
  const isStored = (...items) => until(condition("they are stored", async () => `${await stored()}` === `${items}`));
  const hasHeard = (text, line = client) => until(condition(`it has heard ${text}`, () => line.heard === text));
  const isClosed = () => until(condition("its connection is closed", () => client.socket.closed));
  const hasSeen = (of, count) =>
    until(condition("the tap has seen them", async () => (await tap.seen())[of].RPUSH === count));

  async function holdSecondPush() {
    await tap.call("journal", {});
    const id = await tap.call("arm", { of: "request", gist: { text: "RPUSH" }, nth: 2, action: "hold" });
    client.say("RPUSH list a");
    await hasHeard(":1\r\n");
    client.say("RPUSH list b");
    await until(condition("it is held", async () => (await tap.call("sighting", { id })).caught));
    expect((await tap.call("journal", {})).map(({ gist }) => gist.text)).toEqual(["RPUSH", "RPUSH"]);
    return id;
  }

  test("a held request whose reply is lost takes effect, and its client never hears of that", async () => {
    const id = await holdSecondPush();
    await tap.call("loseReply", { id });
    await until(condition("it is answered", async () => (await tap.call("sighting", { id })).isAnswered));
    await tap.call("release", { id });
    await isClosed();
    expect([await stored(), client.heard]).toEqual([["a", "b"], ":1\r\n"]);
  });

  test("a held request that is cut never arrives", async () => {
    await tap.call("cut", { id: await holdSecondPush() });
    await isClosed();
    const next = await dial();
    next.say("RPUSH list c");
    await isStored("a", "c");
    next.socket.destroy();
  });
  const PUSHES = ["RPUSH list a", "RPUSH list b", "RPUSH list c"];

  async function strike(fault) {
    await fault.inject();
    await expect(fault.struck.holds()).rejects.toThrow("it has seen no");
    client.say(...PUSHES);
    await until(fault.struck);
    return fault;
  }
  const atSecond = (of, action) => strike(intercept(tap, { of, action, type: "RPUSH", nth: 2 }));

  test("a held request keeps those behind it back, but no other connection's", async () => {
    const fault = await atSecond("request", "hold");
    await hasSeen("request", 3);
    await hasHeard(":1\r\n");
    const other = await dial();
    other.say("RPUSH list other");
    await isStored("a", "other");
    other.socket.destroy();
    await fault.heal();
    await hasHeard(":1\r\n:3\r\n:4\r\n");
    expect(await stored()).toEqual(["a", "other", "b", "c"]);
    expect(await fault.answeredLate.holds()).toBeFalsy();
  });

  test("a request is delivered after its client has gone", async () => {
    const fault = await strike(holdRequest(tap, "RPUSH"));
    await isClosed();
    expect(await stored()).toEqual([]);
    await fault.heal();
    await until(fault.answeredLate);
    expect([(await stored())[0], client.heard]).toEqual(["a", ""]);
  });

  test("the answer to an earlier request is not the late one's, and no trap picks a reply that goes nowhere", async () => {
    client.say("BLPOP first 0");
    const late = holdRequest(tap, "BLPOP");
    await until(condition("the first waits", async () => (await tap.seen()).request.BLPOP === 1));
    await late.inject();
    client.say("BLPOP second 0");
    await until(late.struck);
    await isClosed();
    const drop = intercept(tap, { of: "reply", action: "drop" });
    await drop.inject();
    await late.heal();
    await cluster.probe.on("redis-1").rpush("first", "1");
    await until(condition("the first is answered", async () => (await tap.seen()).reply.BLPOP === 1));
    expect(await late.answeredLate.holds()).toBeFalsy();
    await cluster.probe.on("redis-1").rpush("second", "1");
    await until(late.answeredLate);
    await expect(drop.struck.holds()).rejects.toThrow("it has seen only BLPOP");
  });

  test("a held reply comes late, and in order", async () => {
    const fault = await atSecond("reply", "hold");
    await hasSeen("reply", 3);
    await hasHeard(":1\r\n");
    await fault.heal();
    await hasHeard(":1\r\n:2\r\n:3\r\n");
    expect(client.socket.closed).toBe(false);
  });

  test.each([
    ["request", ["a"]],
    ["reply", ["a", "b", "c"]],
  ])("from a dropped %s on nothing arrives, and healing closes the connection", async (of, items) => {
    const fault = await atSecond(of, "drop");
    await hasSeen(of, 3);
    await hasHeard(":1\r\n");
    expect(client.socket.closed).toBe(false);
    await fault.heal();
    await isClosed();
    expect([await stored(), client.heard]).toEqual([items, ":1\r\n"]);
  });

  test.each([
    ["request", ["a"]],
    ["reply", ["a", "b", "c"]],
  ])("a cut at a %s closes the connection there", async (of, items) => {
    await atSecond(of, "cut");
    await isClosed();
    await isStored(...items);
    expect(client.heard).not.toContain(":2");
  });

  test("bytes that can't be framed pass, and then nothing counts as struck", async () => {
    const fault = await atSecond("request", "hold");
    const other = await dial();
    other.say("\x16 hello");
    await until(condition("Redis has refused them", () => other.heard.startsWith("-ERR unknown command")));
    other.socket.destroy();
    await expect(fault.struck.holds()).rejects.toThrow("could not frame");
  });

  test("a wrong interception is refused", () => {
    expect(() => intercept(tap, { of: "reply", action: "hold", hangsUp: true })).toThrow("only a held request");
    expect(() => holdRequest(tap)).toThrow("give it the type of the request");
    expect(() => holdRequest(Promise.resolve(tap), "SET")).toThrow("await run.startTap()");
    expect(() => intercept(tap, { of: "reply", action: "delay" })).toThrow('"action"');
    expect(() => intercept(tap, { of: "reply", action: "cut", count: 2 })).toThrow('unknown "count"');
  });
});

describe("in a case", () => {
  let opened;
  beforeAll(async () => (opened = await openRunner()));
  afterAll(() => opened[Symbol.asyncDispose]());

  const run = (name, story, handling) =>
    opened.runner.run({ id: `redis/tap/${name}`, cluster: redis(), expect: ["duplicate-effect"], handling, story });

  test.each([
    ["postgres", "CommandComplete COMMIT", {}],
    ["payments", "POST /charges", { payment: "plain" }],
  ])("a worker whose link to %s is cut at the reply %s has its effect twice", async (side, type, handling) => {
    const story = async (run) => {
      const tap = await run.startTap(side);
      const publisher = await run.startApplication();
      const fault = await run.inject(intercept(tap, { of: "reply", type, action: "cut" }));
      await publisher.publish(1);
      await fault.prove();
      await run.finish();
    };
    const { outcome, reason } = await run(side, story, handling);
    expect([outcome, reason]).toEqual(["pass", undefined]);
  });

  test("a late request that can no longer arrive leaves no verdict", async () => {
    const { outcome, reason } = await run("never-arrives", async (run) => {
      const tap = await run.startTap();
      const publisher = await run.startPublisher();
      const fault = await run.inject(holdRequest(tap, tap.types.writes));
      await Promise.all([publisher.persist(), fault.prove()]);
      await (await run.inject(kill(run.cluster, "redis-1"))).prove();
      await run.finish();
    });
    expect([outcome, reason]).toEqual(["inconclusive", expect.stringContaining("never arrived")]);
  });

  test("a story's own evidence doesn't prove an interception that picked nothing", async () => {
    const { outcome, reason } = await run("misspelt", async (run) => {
      const tap = await run.startTap();
      const publisher = await run.startPublisher();
      const fault = await run.inject(holdRequest(tap, "XAD"));
      await publisher.publish(1);
      await fault.prove(
        condition("all is well", () => true),
        { withinMs: 500 },
      );
      await run.finish();
    });
    expect([outcome, reason]).toEqual(["inconclusive", expect.stringMatching(/type XAD .*seen only .*(XADD|EVAL)/)]);
  });
});
