import { defineCases, loseZone, pulsar, type Publisher, type PulsarCluster, type Run } from "../../harness/index.js";

const SURVIVOR = "bookie-3";
/** Placed by chance, one ledger in three would have both copies in the shared zone. */
const LEDGERS = 20;
const SPREAD = `each of ${LEDGERS} ledgers had a copy in the other zone`;

/** One bookie can't take the others' copies, so nothing is repaired. */
const inTwoZones = (rackAware: boolean) =>
  pulsar({ bookies: 3, zones: ["a", "a", "b"], rackAware, bookieConfig: { autoRecoveryDaemonEnabled: false } });

/** Writes one event to a ledger of its own, and says whether that has a copy outside the shared zone. */
async function writeSpread({ topic }: Run<PulsarCluster>, publisher: Publisher): Promise<boolean> {
  const [event] = await publisher.publish(1);
  const ledger = await topic.probe.ledger(parseInt(event?.position ?? ""));
  if (!ledger) throw new Error("BookKeeper doesn't know the event's ledger");
  await topic.reload();
  return ledger.ensembles.every(({ bookies }) => bookies.includes(SURVIVOR));
}

const loseSharedZone = (rackAware: boolean) => async (run: Run<PulsarCluster>) => {
  const publisher = await run.startPublisher();
  let spread = 0;
  while ((!rackAware || spread < LEDGERS) && (await writeSpread(run, publisher))) spread++;
  if (rackAware) run.claim(SPREAD, spread === LEDGERS);

  await (await run.inject(loseZone(run.cluster, "a"))).prove();
  await run.finish({ fromDisk: true });
};

export default defineCases("zone-loss", inTwoZones(false), [
  {
    name: "no-racks",
    shows: "Unless it is told the zones, Pulsar may put both copies of a ledger in one, and they are lost together.",
    setting: "quorums 2/2/2 on three bookies in two zones, and no racks",
    expect: ["lost-event"],
    story: loseSharedZone(false),
  },
  {
    name: "rack-aware",
    shows: "With racks, each ledger has a copy in the other zone.",
    setting: "the same, with each bookie's rack",
    expect: [],
    twin: "no-racks",
    cluster: inTwoZones(true),
    story: loseSharedZone(true),
  },
]);
