import { condition, dropWrites, requestsLost, tell, type Experiment, type KafkaCluster } from "../../harness/index.js";

export const inFlightReorder: Experiment = {
  name: "in-flight-reorder",
  shows: "Without idempotence, sends that are retried side by side reach the log in another order.",
  expect: ["reordered-event"],
  tolerate: { "reordered-effect": "the worker applies the events in the order of the log" },
  ...tell(requestsLost(), { acknowledges: true }),
};

export const oneInFlight: Experiment = {
  name: "one-in-flight",
  shows: "When each send is acknowledged before the next begins, a lost request is sent again, and in order.",
  expect: [],
  twin: [inFlightReorder.name, "fire-and-forget"],
  ...tell(requestsLost(), { acknowledges: true }),
};

export const fireAndForget: Experiment<KafkaCluster> = {
  name: "fire-and-forget",
  shows: "With acks=0 success means only that the request was written to a socket.",
  expect: ["lost-event"],
  async story(run) {
    const tap = await run.startTap();
    const publisher = await run.startPublisher();
    const onlyFirstIsStored = async () => (await run.topic.storedCount()) === 1;
    await publisher.publish(1);
    await run.until(condition("the first event is stored", onlyFirstIsStored));

    const fault = await run.inject(dropWrites(tap, "request"));
    await publisher.publish(2);
    await fault.prove(condition("two sends have succeeded, and neither has arrived", onlyFirstIsStored));
    await fault.heal();
    await run.finish({ publisher: await run.startPublisher({ producer: { acks: "all" } }) });
  },
};
