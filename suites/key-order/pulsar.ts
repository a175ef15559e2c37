import {
  condition,
  defineCases,
  holdWorker,
  subscriptionReadings,
  type Handling,
  type PulsarCluster,
  type Run,
} from "../../harness/index.js";
import { small } from "../pulsar-clusters.js";
import { parallel, perKey, sequenceGuard } from "./experiments.js";
import { keyless } from "./keyless.js";
import { memberChange } from "./member-change.js";
import { withOrders } from "./orders.js";
import { partitionsAdded } from "./partitions-added.js";

const readings = (run: Run<PulsarCluster>) => subscriptionReadings(run.topic);
const shared = { readings, consumer: { subscriptionType: "Shared" } } as const;
const keyShared = { readings, consumer: { subscriptionType: "KeyShared" } } as const;

const handBackFirst = (handling: Handling) => async (run: Run<PulsarCluster>) => {
  const first = run.event();
  const [publisher] = await Promise.all([
    run.startPublisher(),
    run.startWorker({ handling: { ...handling, rejectOnce: first.id } }),
  ]);
  const hold = run.crew.hold(first, "received");
  await publisher.publish([first]);
  const fault = await run.inject(holdWorker(hold));
  await publisher.publish(3);
  // Once the worker has been sent all four, the later ones come first however short the redelivery's delay is.
  const allSent = async () => (await run.topic.subscriptions())[0]?.unackedMessages === 4;
  await fault.prove(condition("the later events of its key have been sent to the worker", allSent));
  await run.finish();
  run.claim(
    "the event was handed back, and delivered again",
    run.crew.visitors(first, "rejected").length === 1 && run.crew.visitors(first, "received").length > 1,
  );
};

/** Both keys go to partition 0 of 3. Of 4, the first goes to partition 3, which Failover gives to the second worker. */
const growing = partitionsAdded({ moves: "order-41", stays: "order-9" }, { workers: 2 });
const ofThree = { readings, topic: { partitions: 3 }, consumer: { subscriptionType: "Failover" } } as const;

const cases = defineCases("key-order", small, [
  { ...parallel(), ...shared, setting: "a Shared subscription with two workers" },
  { ...perKey, ...keyShared, twin: ["parallel", keyless.name], setting: "a Key_Shared subscription with two workers" },
  { ...sequenceGuard(), ...shared, setting: "Shared; the update requires the previous sequence" },
  { ...memberChange(), ...keyShared, setting: "Key_Shared, with an inbox" },
  {
    ...keyless,
    readings,
    setting: "no key, two partitions, and a Failover subscription",
    topic: { partitions: 2 },
    producer: { keyed: false },
    consumer: { subscriptionType: "Failover" },
  },
  { ...growing.withBacklog, ...ofThree, setting: "three partitions become four; Failover" },
  { ...growing.drained, ...ofThree, setting: "the same, once the subscription has no backlog" },
  {
    ...keyShared,
    name: "negative-ack",
    shows: "Key_Shared doesn't hold a key back for an event that was handed back: its later events go first.",
    setting: "Key_Shared, and a negative acknowledgement",
    expect: ["reordered-effect"],
    story: handBackFirst({}),
  },
  {
    readings,
    name: "negative-ack-guarded",
    shows: "An update that requires its key's previous sequence number waits for the event that was handed back.",
    setting: "Key_Shared, and a negative acknowledgement; concurrent handlers that require the previous sequence",
    expect: [],
    twin: "negative-ack",
    // A handler that waited alone would never take the event that it waits for.
    consumer: { ...keyShared.consumer, concurrent: true },
    story: handBackFirst({ sequenceGuard: true }),
  },
]);

export default withOrders(cases);
