// Sabotages real cases on real servers: none of them may come out as a pass.
import { once } from "node:events";
import { createServer } from "node:net";
import { afterAll, expect, test } from "@jest/globals";
import { kill, leaderMovedFrom, loseRequests, partition, redis } from "../harness/index.js";
import { openRunner } from "../harness/runner/testing.js";
import { cases } from "./index.js";

const opened = await openRunner(3);
const { runner, runtime } = opened;
afterAll(() => opened[Symbol.asyncDispose]());

let runs = 0;
function sabotaged(id, before, changes = {}) {
  const original = cases.find((definition) => definition.id === id);
  const story = async (run) => {
    await before(run);
    await original.story(run);
  };
  return runner.run({ ...original, id: `${id}-${++runs}`, story, ...changes });
}

test.concurrent.each([
  "redis/reply-lost/deduplicated",
  "redis/reply-lost/plain-retry",
  "redis/worker-crash/inbox",
  "redis/worker-crash/commit-lost",
  "redis/worker-crash/slow-worker-inbox",
  "redis/node-failure/replicated",
  "redis/node-failure/below-quorum",
  "redis/region-failover/caught-up",
])("%s is inconclusive when its fault does nothing", async (id) => {
  const result = await sabotaged(id, (run) => {
    const inject = run.inject.bind(run);
    run.inject = async (fault) => inject({ ...(await fault), inject: async () => {} });
  });
  expect(result).toMatchObject({ outcome: "inconclusive", reason: expect.stringMatching(/^waited 5 s until/) });
});

test.concurrent("a fault that is in place but touches no traffic proves nothing", async () => {
  const result = await sabotaged("redis/reply-lost/deduplicated", async (run) => {
    await run.startTap();
    await Promise.all(run.clientLinks.map((link) => link.leadTo()));
    const inject = run.inject.bind(run);
    run.inject = async (fault) => {
      const active = await inject(fault);
      const prove = active.prove.bind(active);
      return Object.assign(active, { prove: (evidence) => prove(evidence, { withinMs: 3000 }) });
    };
  });
  expect(result).toMatchObject({ outcome: "inconclusive", reason: expect.stringContaining("it has seen no reply") });
});

test.concurrent("a safe case doesn't pass when every send times out", async () => {
  const result = await sabotaged("redis/worker-crash/inbox", (run) => {
    const startApplication = run.startApplication.bind(run);
    run.startApplication = async () => {
      const publisher = await startApplication();
      await loseRequests(run.clientLinks).inject();
      const send = publisher.send.bind(publisher);
      publisher.send = (event) => {
        const attempt = send(event);
        const ended = attempt.ended.bind(attempt);
        return Object.assign(attempt, { ended: () => ended(1000) });
      };
      return publisher;
    };
  });
  expect(result).toMatchObject({ outcome: "inconclusive", counts: { sent: 1, acknowledged: 0 } });
});

test.concurrent.each(["redis/worker-crash/inbox", "redis/reply-lost/inbox"])(
  "%s fails without the inbox's unique key",
  async (id) => {
    const result = await sabotaged(id, (run) => run.db.query("ALTER TABLE inbox DROP CONSTRAINT inbox_event_id_key"));
    expect(result).toMatchObject({
      outcome: "fail",
      anomalies: { "duplicate-effect": [expect.stringMatching(/^E[24]$/)] },
    });
  },
);

test.concurrent("charges are the effects also where a story, not its case, has the worker pay", async () => {
  const startPaying = (run) => {
    const startWorker = run.startWorker.bind(run);
    run.startWorker = () => startWorker({ handling: { inbox: "same-transaction", payment: "plain" } });
  };
  const result = await sabotaged("redis/worker-crash/provider-key", startPaying, { handling: undefined });
  expect(result).toMatchObject({ outcome: "fail", anomalies: { "duplicate-effect": ["E2"] } });
});

test.concurrent("below-quorum fails without the setting that it is about", async () => {
  const unset = (run) => run.topic.primary().then((primary) => primary.config("SET", "min-replicas-to-write", "0"));
  const result = await sabotaged("redis/node-failure/below-quorum", unset, { spoilsCluster: true });
  expect(result).toMatchObject({ outcome: "fail", reason: expect.stringContaining("refused or stalled") });
});

test.concurrent("a publisher that stalls doesn't pass for a broker that refuses", async () => {
  const stallThirdSend = async (run) => {
    await (await run.topic.primary()).config("SET", "min-replicas-to-write", "0");
    const startPublisher = run.startPublisher.bind(run);
    run.startPublisher = async () => {
      const publisher = await startPublisher();
      const send = publisher.send.bind(publisher);
      let sends = 0;
      publisher.send = (event) => {
        if (++sends === 3) {
          publisher.process.pause();
          setTimeout(() => publisher.process.resume(), 3000);
        }
        return send(event);
      };
      return publisher;
    };
  };
  const result = await sabotaged("redis/node-failure/below-quorum", stallThirdSend, { spoilsCluster: true });
  expect(result).toMatchObject({ outcome: "fail", reason: expect.stringContaining("refused or stalled") });
});

test.concurrent.each(["replicated", "early-ack"])(
  "%s is inconclusive when its leader moves by itself",
  async (name) => {
    const failOverFirst = (run) => {
      const inject = run.inject.bind(run);
      run.inject = async (fault) => {
        await run.cluster.failOver();
        await run.until(leaderMovedFrom(run, fault.target));
        return inject(fault);
      };
    };
    const result = await sabotaged(`redis/node-failure/${name}`, failOverFirst);
    expect(result).toMatchObject({ outcome: "inconclusive", reason: expect.stringContaining("lost its role") });
  },
);

test.concurrent("a story that never finishes, or never records its bite, is inconclusive", async () => {
  const unfinished = await sabotaged("redis/worker-crash/inbox", () => {}, { story: async () => {} });
  expect(unfinished).toMatchObject({ outcome: "inconclusive", reason: "the story never called finish()" });
  const toothless = await sabotaged("redis/worker-crash/inbox", () => {}, { bite: "it bit" });
  expect(toothless).toMatchObject({ outcome: "inconclusive", reason: expect.stringContaining('"it bit"') });
});

test.concurrent.each([
  ["toxiproxy", (run) => run.cluster.deployment],
  ["postgres", (run) => run.db.server.deployment],
])("a case is inconclusive, with the cause, when %s dies", async (name, deploymentOf) => {
  const result = await sabotaged("redis/worker-crash/inbox", (run) =>
    deploymentOf(run).node(name).running.process.kill(),
  );
  expect(result).toMatchObject({
    outcome: "inconclusive",
    reason: expect.stringContaining(`${name} exited by SIGKILL`),
  });
});

const onLocal = runtime.name === "local" ? test.concurrent : test.skip;

onLocal.each([
  ["a node's", "redis-1", ({ targetPort }) => targetPort, /^redis-1 exited[^]*Address already in use/],
  ["a link's", undefined, ({ listenPort }) => listenPort, /^Toxiproxy could not listen on .*is the port taken/],
])("a case is inconclusive, with the cause, when a stranger takes %s port", async (_, node, portOf, cause) => {
  const stranger = createServer((socket) => socket.destroy());
  const result = await sabotaged("redis/worker-crash/inbox", async (run) => {
    const [link] = run.clientLinks;
    const fault = await run.inject(node ? kill(run.cluster, node) : partition([link]));
    await once(stranger.listen(portOf(link.spec), "127.0.0.1"), "listening");
    await fault.heal();
  }).finally(() => stranger.close());
  expect(result).toMatchObject({ outcome: "inconclusive", reason: expect.stringMatching(cause) });
});

test.concurrent("a node that won't start is named, with the end of its log", async () => {
  const cluster = redis({ config: { "no-such-directive": "1" } });
  const { outcome, reason, durationMs } = await sabotaged("redis/worker-crash/inbox", () => {}, { cluster });
  expect(outcome).toBe("inconclusive");
  expect(reason).toMatch(/^redis-1 exited with code 1\. The end of its log:[^]*no-such-directive/);
  // Far below the deadline for a start, which it must not wait out.
  expect(durationMs).toBeLessThan(60_000);
});
