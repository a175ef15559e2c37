import {
  condition,
  operation,
  parsePosition,
  type AckedEvent,
  type PulsarCluster,
  type Run,
} from "../../harness/index.js";
import type { CleanUp } from "./away.js";
import type { Compact } from "./compaction.js";
import type { Tiers } from "./tiered.js";

type PulsarRun = Run<PulsarCluster>;

/** The cluster closes a ledger at this many entries. */
export const ENTRIES_PER_LEDGER = 2;
const TTL_SECONDS = 1;

const ledgerOf = ({ position = "" }: AckedEvent): number => parsePosition(position).ledger;
const ledgers = async (run: PulsarRun) => (await run.topic.first.internalStats()).ledgers;

/** Those of the events whose ledger is no longer part of the topic. */
async function trimmed(run: PulsarRun, events: AckedEvent[]): Promise<AckedEvent[]> {
  const kept = (await ledgers(run)).map(({ ledgerId }) => ledgerId);
  return events.filter((event) => !kept.includes(ledgerOf(event)));
}

/** Goes back to Pulsar's default of keeping nothing that is acknowledged, until the cleaner has acted. */
export async function trimAcknowledged(run: PulsarRun, events: AckedEvent[]): Promise<AckedEvent[]> {
  const keepNothing = () => run.topic.namespace.retain({ minutes: 0, megabytes: 0 });
  const shrunk = condition("the topic has lost its first ledger", async () => (await trimmed(run, events)).length > 0);
  await (await run.inject(operation("trim", await run.topic.owner(), keepNothing, shrunk))).prove();
  await keep(run, { minutes: -1, megabytes: -1 });
  return trimmed(run, events);
}

/** A loaded topic hears of a new policy a moment late; one that is loaded anew has it from the start. */
export async function keep(run: PulsarRun, retention: { minutes: number; megabytes: number }): Promise<void> {
  await run.topic.namespace.retain(retention);
  await run.topic.reload();
}

export const keepBacklog: CleanUp<PulsarCluster> = (run, { consumed, backlog }) =>
  trimAcknowledged(run, [...consumed, ...backlog]);

/** Has a policy move the subscription past unread events, and lifts it so that it spares the closing event. */
const skipBacklog =
  (fault: string, policy: string, value: unknown): CleanUp<PulsarCluster> =>
  async (run, absence) => {
    const { topic } = run;
    const isEmpty = condition("the backlog is gone, though no worker ran", async () => (await topic.lag()) === 0);
    const impose = () => topic.namespace.set(policy, value);
    await (await run.inject(operation(fault, await topic.owner(), impose, isEmpty))).prove();
    await topic.namespace.unset(policy);
    return keepBacklog(run, absence);
  };

/** The broker looks for expired messages every five minutes, and whenever the TTL changes. */
export const expireBacklog: CleanUp<PulsarCluster> = async (run, absence) => {
  // The producer stamps a message by this machine's clock, and the broker judges its age by its own.
  const expiresAt = Date.now() + TTL_SECONDS * 1000;
  const hasExpired = async () => (await run.topic.probe.clockMs()) > expiresAt;
  await run.until(condition("the backlog is older than the TTL, by the broker's clock", hasExpired));
  return skipBacklog("ttl", "messageTTL", TTL_SECONDS)(run, absence);
};

export const evictBacklog = skipBacklog("backlog-quota", "backlogQuota", {
  limitSize: 1,
  policy: "consumer_backlog_eviction",
});

/** The same quota, with the policy that shuts producers out. They come back once it is lifted. */
export const holdProducers: CleanUp<PulsarCluster> = async (run, absence) => {
  const { topic } = run;
  const producers = async () => (await topic.first.get<{ publishers: unknown[] }>("stats")).publishers.length;
  await run.until(condition("the broker counts the publisher", async () => (await producers()) > 0));
  const shutOut = condition("the broker has disconnected the publisher", async () => (await producers()) === 0);
  const impose = () => topic.namespace.set("backlogQuota", { limitSize: 1, policy: "producer_request_hold" });
  await (await run.inject(operation("backlog-quota", await topic.owner(), impose, shutOut))).prove();
  await topic.namespace.unset("backlogQuota");
  return keepBacklog(run, absence);
};

export const compact: Compact<PulsarCluster> = async (run, { events }) => {
  const { topic } = run;
  const hasEnded = async () => (await topic.first.get<{ status: string }>("compaction")).status === "SUCCESS";
  const trigger = () => topic.first.call("PUT", "compaction");
  const ended = condition("the broker reports that the compaction succeeded", hasEnded);
  await (await run.inject(operation("compaction", await topic.owner(), trigger, ended))).prove();

  const idsIn = async (compacted: boolean) => (await topic.read({ compacted })).map(({ event }) => event);
  const [kept, original] = await Promise.all([idsIn(true), idsIn(false)]);
  run.claim(
    "a reader without readCompacted still gets every event",
    events.every(({ id }) => original.includes(id)),
  );
  return events.filter(({ id }) => !kept.includes(id));
};

export const tiers: Tiers<PulsarCluster> = {
  fill: async (_, publisher) => ({
    closed: await publisher.publish(2 * ENTRIES_PER_LEDGER),
    open: await publisher.publish(ENTRIES_PER_LEDGER - 1),
  }),
  // Asks for everything, the open ledger included.
  async offload({ topic }) {
    const { ledger, entry } = parsePosition((await topic.first.internalStats()).lastConfirmedEntry);
    await topic.first.call("PUT", "offload", { ledgerId: ledger, entryId: entry, partitionIndex: -1 });
  },
  dropLocalCopies: ({ topic }) => topic.namespace.set("offloadDeletionLagMs", 0, "PUT"),
  isRemote: async (run, event) =>
    (await ledgers(run)).some(({ ledgerId, offloaded }) => ledgerId === ledgerOf(event) && offloaded),
  isLocal: async ({ topic }, event) => (await topic.probe.ledgerIds()).includes(ledgerOf(event)),
};
