import { condition, defineCases, kafka, loseZone, type KafkaCluster, type Run } from "../../harness/index.js";
import { POSITIONS_REUSED } from "../node-failure/common.js";

/** The first two brokers share a zone. The controller is elsewhere. */
const inTwoZones = (rackAware: boolean) => kafka({ nodes: 3, controllers: 1, zones: ["a", "a", "b"], rackAware });
const SURVIVOR = 3;
/** Kafka deals three partitions out to all three pairs of brokers. */
const topic = { partitions: 3, replicas: 2 };

async function loseSharedZone(run: Run<KafkaCluster>): Promise<void> {
  const publisher = await run.startPublisher();
  const events = await publisher.publish(Array.from({ length: 12 }, (_, at) => run.event({ key: `order-${at + 1}` })));
  run.claim("every partition held events", new Set(events.map(({ partition }) => partition)).size === topic.partitions);
  const haveAllCopies = async () => (await run.topic.partitions()).every(({ isr }) => isr.length === topic.replicas);
  await run.until(condition("every copy is in sync", haveAllCopies));

  const fault = await run.inject(loseZone(run.cluster, "a"));
  const hasMovedOn = async () => (await run.topic.partitions()).every(({ leader }) => [SURVIVOR, -1].includes(leader));
  await fault.prove(condition("the controller has given up on the zone's brokers", hasMovedOn));
  await run.finish();
}

export default defineCases("zone-loss", inTwoZones(false), [
  {
    name: "no-racks",
    shows: "Unless it is told the zones, Kafka may put both copies of a partition in one, and they are lost together.",
    setting: "two copies on three brokers in two zones, and no broker.rack",
    expect: ["lost-event"],
    tolerate: POSITIONS_REUSED,
    topic,
    story: loseSharedZone,
  },
  {
    name: "rack-aware",
    shows: "With broker.rack, each partition has a copy in the other zone.",
    setting: "the same, with broker.rack",
    expect: [],
    twin: "no-racks",
    cluster: inTwoZones(true),
    topic,
    story: loseSharedZone,
  },
]);
