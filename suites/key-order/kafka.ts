import {
  condition,
  defineCases,
  holdWorker,
  kafka,
  operation,
  type Experiment,
  type KafkaCluster,
  type Run,
} from "../../harness/index.js";
import { parallel, perKey, sequenceGuard } from "./experiments.js";
import { keyless } from "./keyless.js";
import { memberChange } from "./member-change.js";
import { withOrders } from "./orders.js";

const topic = { partitions: 2 };
// Nobody dies in these cases, so the group waits for a slow member and never hands its partition over.
const patient = { rebalanceTimeoutMs: 60_000 };

async function thirdWorkerIsIdle(run: Run<KafkaCluster>): Promise<void> {
  const ofThree = async () => {
    const assignment = await run.topic.assignment();
    return assignment?.length === 3 && assignment;
  };
  const assignment = await run.until(condition("the group has three members", ofThree));
  const idle = assignment.filter(([, partitions]) => partitions.length === 0);
  run.claim("with two partitions, one of three workers was idle", idle.length === 1);
}

/** The default partitioner sends this key to partition 1 of 2. */
const MOVING_KEY = "order-2";

const partitionsAdded: Experiment<KafkaCluster> = {
  name: "partitions-added",
  shows: "Adding partitions moves a key, and its new events overtake those that wait in the old partition.",
  expect: ["reordered-effect"],
  async story(run) {
    const [first, later] = [run.event({ key: MOVING_KEY }), run.event({ key: MOVING_KEY })];
    const [before] = await (await run.startPublisher()).publish([first]);
    const hasTwo = condition("the topic has two partitions", async () => (await run.topic.partitions()).length === 2);
    const growth = await run.inject(operation("add-partitions", run.topic.name, () => run.topic.growTo(2), hasTwo));
    const [after] = await (await run.startPublisher()).publish([later]);
    await growth.prove(
      condition("the key has moved to the new partition", () => before?.partition !== after?.partition),
    );

    const hold = run.crew.hold(first, "received");
    await run.startWorker();
    await (await run.inject(holdWorker(hold))).prove(run.crew.reaches(later, "committed"));
    await run.finish();
  },
};

const cases = defineCases("key-order", kafka(), [
  { ...parallel({ workers: 1 }), setting: "concurrent handlers in one partition", consumer: { concurrent: true } },
  {
    ...perKey,
    twin: ["parallel", keyless.name],
    setting: "two partitions by key, each with one worker",
    topic,
    consumer: patient,
  },
  {
    ...sequenceGuard({ workers: 1 }),
    setting: "concurrent handlers; the update requires the previous sequence",
    consumer: { concurrent: true },
  },
  {
    ...memberChange(thirdWorkerIsIdle),
    setting: "two partitions by key; inbox",
    topic,
    consumer: { ...patient, sessionTimeoutMs: 3000 },
  },
  { ...keyless, setting: "no key, two partitions", topic, producer: { keyless: true }, consumer: patient },
  { ...partitionsAdded, setting: "one partition becomes two", consumer: { partitionsAtOnce: 2 } },
]);

export default withOrders(cases);
