import {
  condition,
  loseReplies,
  type ActiveFault,
  type Experiment,
  type Publisher,
  type Run,
  type Send,
} from "../../harness/index.js";

/** Sends the next event and proves that the broker stored it while its reply is being dropped. The fault stays on. */
export async function storeWithoutReply(run: Run, publisher: Publisher): Promise<{ send: Send; fault: ActiveFault }> {
  const storedBefore = await run.topic.storedCount();
  const fault = await run.inject(loseReplies(run.clientLinks));
  const send = publisher.send();
  await fault.prove(
    condition(
      `${send.event.id} is stored while its send is still open`,
      async () => (await run.topic.storedCount()) > storedBefore && send.staysUnanswered(),
    ),
  );
  return { send, fault };
}

async function clientRetries(run: Run): Promise<void> {
  const publisher = await run.startApplication();
  await publisher.publish(1);
  // Healing closes the worker's connection too, and an event that it had not confirmed would come again.
  await run.drain();
  const { send, fault } = await storeWithoutReply(run, publisher);
  await fault.heal();
  await send.acked();
  await run.finish();
}

export const plainRetry: Experiment = {
  name: "plain-retry",
  shows: "A client that retries after a lost reply stores the event twice.",
  expect: ["duplicate-event", "duplicate-effect"],
  story: clientRetries,
};

export const deduplicated: Experiment = {
  name: "deduplicated",
  shows: "A broker that recognises the client's retry stores the event once.",
  expect: [],
  twin: plainRetry.name,
  story: clientRetries,
};

export const inbox: Experiment = {
  name: "inbox",
  shows: "An inbox turns an event that was stored twice into one effect.",
  expect: ["duplicate-event"],
  twin: plainRetry.name,
  handling: { inbox: "same-transaction" },
  story: clientRetries,
};
