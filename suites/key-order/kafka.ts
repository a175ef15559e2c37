import { condition, defineCases, kafka, type KafkaCluster, type Run } from "../../harness/index.js";
import { parallel, perKey, sequenceGuard } from "./experiments.js";
import { keyless } from "./keyless.js";
import { memberChange } from "./member-change.js";
import { withOrders } from "./orders.js";
import { partitionsAdded } from "./partitions-added.js";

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

/** The default partitioner sends these keys to partitions 1 and 0 of 2. */
const growing = partitionsAdded({ moves: "order-2", stays: "order-1" }, { workers: 1 });
const sideBySide = { consumer: { partitionsAtOnce: 2 } };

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
  { ...growing.withBacklog, ...sideBySide, setting: "one partition becomes two" },
  { ...growing.drained, ...sideBySide, setting: "one partition becomes two, once the group has no lag" },
]);

export default withOrders(cases);
