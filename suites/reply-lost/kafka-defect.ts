import { condition, partition, storeWithoutReply, type Experiment, type Run } from "../../harness/index.js";

// After any error kafkajs winds its sequence number back, so the next event may take that of one that was stored.
const SAME_OFFSET = {
  "position-conflict": "the broker takes the lost event for a repeat, and answers with the first one's offset",
};

export const concurrentIdempotent: Experiment = {
  name: "concurrent-idempotent",
  shows: "kafkajs's idempotent producer, given several sends at once, loses an acknowledged event to one lost reply.",
  expect: ["lost-event", "duplicate-event"],
  tolerate: { ...SAME_OFFSET, "duplicate-effect": "the event that was stored twice is applied twice" },
  async story(run) {
    await run.startTap();
    const publisher = await run.startPublisher();
    await publisher.publish(1);
    const { send, fault } = await storeWithoutReply(run, publisher);
    const others = [publisher.send(), publisher.send()];
    // The publisher answers calls in order, so with this answer both sends are waiting behind the first.
    await publisher.ping();
    await fault.heal();
    await Promise.all([send, ...others].map((each) => each.acked()));
    await run.finish();
  },
};

async function sendAfterRejection(run: Run): Promise<void> {
  await run.startTap();
  const publisher = await run.startPublisher();
  await publisher.publish(1);
  const { send } = await storeWithoutReply(run, publisher);
  const outage = await run.inject(partition(run.clientLinks));
  await outage.prove(condition(`the send of ${send.event.id} has failed`, () => !send.isOpen && !send.isAcked));
  await run.recover();
  await publisher.persist();
  await run.finish();
}

export const afterRejection: Experiment = {
  name: "after-rejection",
  shows:
    "After a send that failed but was stored, kafkajs's idempotent producer acknowledges the next event and loses it.",
  expect: ["lost-event"],
  tolerate: SAME_OFFSET,
  story: sendAfterRejection,
};

export const afterRejectionReplaced: Experiment = {
  name: "after-rejection-replaced",
  shows: "A producer that is replaced after a failed send has sequence numbers of its own, and loses nothing.",
  expect: [],
  twin: afterRejection.name,
  story: sendAfterRejection,
};
