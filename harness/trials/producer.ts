import type { Publisher } from "../app/publisher/publisher.js";
import type { Send } from "../app/publisher/send.js";
import type { AppEvent } from "../clients/event.js";
import { dropWrites } from "../faults/dropped-writes.js";
import { holdRequest } from "../faults/hold-request.js";
import { kill } from "../faults/kill.js";
import { linksToHit } from "../faults/on-links.js";
import { partition } from "../faults/partition.js";
import type { Run } from "../runner/run.js";
import type { FrameSide } from "../runtime/tap/calls.js";
import type { Tap } from "../runtime/tap/tap.js";
import { storeWithoutReply } from "../scenarios/reply-lost.js";
import { sendInTurn, writesSeen } from "../scenarios/requests-lost.js";
import { condition, happens } from "../support/wait.js";
import type { Defendant, LibraryTrial } from "./trial.js";

const BURSTS = 10;
const AT_ONCE = 20;
const TIMEOUT_MS = 2000;
/** Outlasts the time-outs that are cut, and one of 5 s that isn't. */
const LONG_OUTAGE_MS = 7000;

const ALL_ACKNOWLEDGED = "every send was acknowledged";

const sendSome = (publisher: Publisher, count = 3): Send[] => Array.from({ length: count }, () => publisher.send());

/** Always a new event, so that a repeat is the library's own doing. */
function sendUntilAcknowledged(run: Run, publisher: Publisher, key?: string): Promise<AppEvent> {
  const sendNext = async () => {
    const send = publisher.send(run.event({ key }));
    return "place" in (await send.ended(Infinity)) && send.event;
  };
  return run.until(condition("the library acknowledges an event", sendNext), { withinMs: Infinity });
}

async function begin(run: Run, { client }: Defendant, timeoutMs?: number): Promise<{ tap: Tap; publisher: Publisher }> {
  const tap = await run.startTap();
  const publisher = await run.startPublisher({ client: await client({ timeoutMs }) });
  await publisher.publish(2);
  return { tap, publisher };
}

/** The library has to answer what is still open, and to send the closing event. */
function finish(run: Run, publisher: Publisher, sends: Send[]): Promise<void> {
  async function persist(): Promise<AppEvent> {
    await Promise.all(sends.map((send) => send.ended(Infinity)));
    return sendUntilAcknowledged(run, publisher);
  }
  return run.finish({ publisher: { persist } });
}

/** Leaves the fault on, with a send that it has caught. */
async function loseWrite(run: Run, tap: Tap, publisher: Publisher, side: FrameSide) {
  if (side === "reply") return storeWithoutReply(run, publisher);
  const stored = await run.topic.storedCount();
  const fault = await run.inject(dropWrites(tap, side));
  const send = publisher.send();
  await fault.prove(condition("it was not stored", async () => (await run.topic.storedCount()) === stored));
  return { send, fault };
}

const concurrent: LibraryTrial = {
  name: "concurrent",
  role: "producer",
  shows: `A new producer is given ${AT_ONCE} sends at once, ${BURSTS} times, with no fault.`,
  loadIsFault: true,
  bite: ALL_ACKNOWLEDGED,
  async story(run, { client }) {
    const publisher = await run.startPublisher({ client: await client() });
    const sends: Send[] = [];
    for (let burst = 0; burst < BURSTS; burst++) {
      sends.push(...sendSome(publisher, AT_ONCE));
      await Promise.all(sends.map((send) => send.ended()));
    }
    run.claim(
      ALL_ACKNOWLEDGED,
      sends.every((send) => send.isAcked),
    );
    await finish(run, publisher, []);
  },
};

/** A producer that loses events here may also be unable to go on, which would leave its loss unjudged. */
const concurrentOnce: LibraryTrial = {
  name: "concurrent-once",
  role: "producer",
  shows: `A new producer is given ${AT_ONCE} sends at once, with no fault. Another sends the closing event.`,
  loadIsFault: true,
  isOptIn: true,
  bite: ALL_ACKNOWLEDGED,
  async story(run, defendant) {
    const sends = sendSome(await run.startPublisher({ client: await defendant.client() }), AT_ONCE);
    await Promise.all(sends.map((send) => send.ended()));
    run.claim(
      ALL_ACKNOWLEDGED,
      sends.every((send) => send.isAcked),
    );
    await run.stopApplication();
    await run.finish();
  },
};

const briefly = (side: FrameSide, terms: Pick<LibraryTrial, "name" | "shows">): LibraryTrial => ({
  ...terms,
  role: "producer",
  async story(run, defendant) {
    const { tap, publisher } = await begin(run, defendant);
    const { send, fault } = await loseWrite(run, tap, publisher, side);
    const behind = await sendInTurn(run, tap, publisher, 500);
    const waiting = sendSome(publisher);
    await publisher.ping();
    await fault.heal();
    await finish(run, publisher, [send, ...behind, ...waiting, ...sendSome(publisher)]);
  },
});

const retryOvertaken: LibraryTrial = {
  name: "retry-overtaken",
  role: "producer",
  shows: `A reply is lost and its connection breaks. ${AT_ONCE} sends follow at once, and may overtake the retry.`,
  async story(run, defendant) {
    const { tap, publisher } = await begin(run, defendant);
    const { send, fault } = await loseWrite(run, tap, publisher, "reply");
    await fault.heal();
    await publisher.ping();
    await finish(run, publisher, [send, ...sendSome(publisher, AT_ONCE)]);
  },
};

const pastTimeouts = (side: FrameSide, terms: Pick<LibraryTrial, "name" | "shows">): LibraryTrial => ({
  ...terms,
  role: "producer",
  outlastsTimeouts: true,
  async story(run, defendant) {
    const { tap, publisher } = await begin(run, defendant, TIMEOUT_MS);
    const { send, fault } = await loseWrite(run, tap, publisher, side);
    const connections = async () => (await tap.call("tally", {})).connections;
    const [before, writtenBefore] = await Promise.all([connections(), writesSeen(tap)]);
    const behind = sendSome(publisher);
    await happens(send.ended(LONG_OUTAGE_MS));
    const hasRetried = async () =>
      (await connections()) > before || (await writesSeen(tap)) > writtenBefore + behind.length;
    const timedOut = async () => !send.isOpen || hasRetried();
    await run.until(condition("the client has timed out: its send has ended, or it has tried again", timedOut), {
      withinMs: LONG_OUTAGE_MS,
    });
    await fault.heal();
    await finish(run, publisher, [send, ...behind, ...sendSome(publisher)]);
  },
});

const requestHeld: LibraryTrial = {
  name: "request-held",
  role: "producer",
  shows: "A connection breaks under a write, which arrives only after the client has moved on.",
  async story(run, defendant) {
    const { tap, publisher } = await begin(run, defendant);
    const late = holdRequest(tap, tap.types.writes);
    const fault = await run.inject(late);
    const send = publisher.send();
    await run.until(late.struck);
    if (defendant.court.letsRequestBeOvertaken) {
      await send.ended();
      // An application that was told of a failure can count on no order.
      await sendUntilAcknowledged(run, publisher, send.isAcked ? undefined : "order-2");
    }
    await fault.heal();
    await fault.prove(late.answeredLate);
    await finish(run, publisher, [send]);
  },
};

const leaderChange: LibraryTrial = {
  name: "leader-change",
  role: "producer",
  shows: "The node that takes the writes is killed while no other has the newest events.",
  setup: (court) => court.failover,
  async story(run, defendant) {
    const { court } = defendant;
    const { publisher } = await begin(run, defendant);
    const holder = () => run.holderOf(court.leaderRole);
    const leader = await run.until(condition("a node leads", holder));
    const stored = await run.topic.storedCount();
    const followers = () => linksToHit(run.cluster, (link) => run.roles.isFollowerLink(link, leader));
    const stranding = court.leaderKeepsCopy
      ? await run.inject(partition(followers()))
      : await run.inject(dropWrites(await run.startTap(), "reply"));
    const sends = sendSome(publisher);
    await stranding.prove(
      condition("the leader has a new event", async () => (await run.topic.storedCount()) > stored),
    );
    const death = await run.inject(kill(run.cluster, leader));
    await stranding.heal();
    sends.push(...sendSome(publisher));
    await death.prove(condition(`another node has taken over from ${leader}`, async () => (await holder()) !== leader));
    await finish(run, publisher, [...sends, ...sendSome(publisher)]);
  },
};

const repeatedId: LibraryTrial = {
  name: "repeated-id",
  role: "producer",
  shows: "An event that was stored is sent again, with new ones close behind it, and no fault.",
  loadIsFault: true,
  isOptIn: true,
  bite: ALL_ACKNOWLEDGED,
  async story(run, { client }) {
    const publisher = await run.startPublisher({ client: await client() });
    const stored = run.event();
    await publisher.publish([stored]);
    const results = await publisher.sendBatch([stored, run.event(), run.event()]);
    run.claim(
      ALL_ACKNOWLEDGED,
      results.every((result) => "place" in result),
    );
    await finish(run, publisher, []);
  },
};

const CUT = `with the client's time-outs cut to ${TIMEOUT_MS / 1000} s`;

export const PRODUCER_TRIALS: LibraryTrial[] = [
  concurrent,
  concurrentOnce,
  briefly("reply", {
    name: "reply-lost",
    shows: "An event is stored and its reply is lost, with more sends behind it.",
  }),
  briefly("request", { name: "requests-lost", shows: "Several requests are lost in flight, and later ones follow." }),
  pastTimeouts("reply", { name: "reply-timeout", shows: `Replies are lost until the client gives up, ${CUT}.` }),
  pastTimeouts("request", { name: "request-timeout", shows: `Requests are lost until the client gives up, ${CUT}.` }),
  retryOvertaken,
  requestHeld,
  leaderChange,
  repeatedId,
];
