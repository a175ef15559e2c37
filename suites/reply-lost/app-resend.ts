import { crashPublisher, storeWithoutReply, type Experiment, type Run } from "../../harness/index.js";

const APPLICATION_DEADLINE_MS = 200;

async function storeSecondEventWithoutReply(run: Run) {
  await run.startTap();
  const publisher = await run.startApplication();
  await publisher.publish(1);
  await run.drain();
  return { publisher, ...(await storeWithoutReply(run, publisher)) };
}

export const appResend: Experiment = {
  name: "app-resend",
  shows: "Deduplication covers the client's own retries: what the application sends again is a new message.",
  expect: ["duplicate-event", "duplicate-effect"],
  async story(run) {
    const { publisher, send, fault } = await storeSecondEventWithoutReply(run);
    await send.giveUpAfter(APPLICATION_DEADLINE_MS);
    const again = publisher.send(send.event);
    await fault.heal();
    await Promise.all([send.acked(), again.acked()]);
    await run.finish();
  },
};

/** The publisher dies without hearing of a stored event, and its successor sends that event again. */
async function restartAndResend(run: Run): Promise<void> {
  const { publisher, send, fault } = await storeSecondEventWithoutReply(run);
  await (await run.inject(crashPublisher(publisher))).prove();
  await fault.heal();
  await (await run.startPublisher()).persist(send.event);
  await run.finish();
}

export const producerRestart: Experiment = {
  name: "producer-restart",
  shows: "A restarted producer has a new identity, so the broker can't recognise what it sends again.",
  expect: ["duplicate-event", "duplicate-effect"],
  story: restartAndResend,
};

export const stableSequence: Experiment = {
  name: "stable-sequence",
  shows: "With a fixed name and sequence ids taken from the events, deduplication outlives a producer's restart.",
  expect: [],
  twin: producerRestart.name,
  story: restartAndResend,
};

/** Where the broker can't recognise the second copy, the consumer must. */
export const withInbox = (unsafe: Experiment): Experiment => ({
  ...unsafe,
  name: `${unsafe.name}-inbox`,
  shows: "An inbox gives one effect to an event that the application itself has sent twice.",
  expect: [],
  tolerate: { "duplicate-event": "the broker takes the second send for a new message" },
  twin: unsafe.name,
  handling: { inbox: "same-transaction" },
});
