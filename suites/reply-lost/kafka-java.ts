import {
  condition,
  dropWrites,
  kafkaJavaProducer,
  storeWithoutReply,
  type Experiment,
  type KafkaCluster,
  type Publisher,
  type Run,
} from "../../harness/index.js";

const IN_FLIGHT = 5;
const FAILED_YET_APPLIED = "an event whose send timed out was applied all the same";

/** Kafka's own client, with a request for each event, once its first is acknowledged. */
async function startJava(run: Run<KafkaCluster>, properties: Record<string, string>): Promise<Publisher> {
  const unbatched = { "batch.size": "0", "linger.ms": "0", "enable.idempotence": "true", ...properties };
  const java = await run.startPublisher({ client: kafkaJavaProducer(run.topic, unbatched) });
  await run.until(condition("an event is acknowledged", () => java.send().acked()));
  return java;
}

export const javaIdempotent: Experiment<KafkaCluster> = {
  name: "java-idempotent",
  shows: "Kafka's own idempotent producer stores five unanswered requests once each, and in order.",
  expect: [],
  twin: "concurrent-idempotent",
  async story(run) {
    const tap = await run.startTap();
    const java = await startJava(run, { "max.in.flight.requests.per.connection": String(IN_FLIGHT) });
    const before = await run.topic.storedCount();
    const fault = await run.inject(dropWrites(tap, "reply"));
    const sends = Array.from({ length: IN_FLIGHT + 1 }, () => java.send());
    await fault.prove(
      condition(
        `${IN_FLIGHT} events are stored while their sends are still open`,
        async () => (await run.topic.storedCount()) >= before + IN_FLIGHT && sends.every(({ isOpen }) => isOpen),
      ),
    );
    await fault.heal();
    await Promise.all(sends.map((send) => send.acked()));
    await run.finish();
  },
};

export const deliveryTimeout: Experiment<KafkaCluster> = {
  name: "delivery-timeout",
  shows:
    "A send that fails at delivery.timeout.ms may have been stored, and the producer goes on without losing others.",
  expect: [],
  bite: FAILED_YET_APPLIED,
  async story(run) {
    await run.startTap();
    const java = await startJava(run, { "delivery.timeout.ms": "2000", "request.timeout.ms": "2000" });
    const { send, fault } = await storeWithoutReply(run, java);
    const result = await send.ended();
    await fault.heal();
    await run.until(condition("a later event is acknowledged", () => java.send().acked()));
    await run.stopApplication();
    await run.finish();
    const timedOut = "error" in result && result.error.includes("TimeoutException");
    run.claim(FAILED_YET_APPLIED, timedOut && (await run.db.hasEffect(send.event.id)));
  },
};
