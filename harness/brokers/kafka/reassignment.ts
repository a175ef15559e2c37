import type { Move, TopicOn } from "../../cluster/cluster.js";
import { Missed } from "../../faults/fault.js";
import { condition } from "../../support/wait.js";
import type { KafkaCluster } from "./cluster.js";
import { electPreferredLeaders, reassignPartitions, type PartitionState, type Placement } from "./requests.js";

const COPY_DEADLINE = { withinMs: 120_000 };

/** With a spare broker in the place of the one that leaves, if there is one, and led by another than now, if it can be. */
export function placementWithout(
  leaving: number,
  state: Omit<PartitionState, "topic" | "leaderEpoch" | "isr">,
  brokers: number[],
): Placement {
  const { partition, replicas, leader } = state;
  const spare = brokers.filter((id) => !replicas.includes(id)).slice(0, 1);
  const staying = [...spare, ...replicas.filter((id) => id !== leaving)];
  return { partition, replicas: staying.toSorted((one, other) => Number(one === leader) - Number(other === leader)) };
}

/** Reassigns the topic's partitions away from a broker, and elects their preferred leaders. Undoing it copies them back. */
export function moveReplicasOff({ cluster, topic }: TopicOn<KafkaCluster>, node: string): Move {
  const { probe, deployment, layout } = cluster;
  const leaving = layout.brokers.find(({ name }) => name === node)?.id ?? -1;
  let [home, away]: [Placement[], Placement[]] = [[], []];

  async function areAll(placements: Placement[], holds: (state: PartitionState, wanted: number[]) => boolean) {
    const states = await topic.partitions();
    return placements.every(({ partition, replicas }) =>
      states.some((state) => state.partition === partition && holds(state, replicas)),
    );
  }
  const areCopied = (placements: Placement[]) =>
    areAll(
      placements,
      ({ replicas, isr }, wanted) => replicas.join() === wanted.join() && isr.length === wanted.length,
    );
  const areLed = (placements: Placement[]) => areAll(placements, ({ leader }, [preferred]) => leader === preferred);

  async function place(placements: Placement[]): Promise<void> {
    const submit = () => probe.askController(reassignPartitions(topic.name, placements)).then(() => true);
    await deployment.until(condition("the controller accepts the reassignment", submit));
    await deployment.until(
      condition("the reassignment has ended", () => areCopied(placements)),
      COPY_DEADLINE,
    );
    const election = electPreferredLeaders(
      topic.name,
      placements.map(({ partition }) => partition),
    );
    const elect = () => probe.askController(election).then(() => areLed(placements));
    await deployment.until(condition("the preferred replicas lead", elect));
  }

  return {
    async carryOut() {
      const held = (await topic.partitions()).filter(({ replicas }) => replicas.includes(leaving));
      const brokers = layout.brokers.map(({ id }) => id);
      if (held.length === 0) throw new Missed(`${node} has no copy of the topic`);
      if (brokers.length === 1) throw new Missed("there is no other broker to take its copies");
      [home, away] = [held, held.map((state) => placementWithout(leaving, state, brokers))];
      await place(away);
    },
    done: condition(
      `${node} has no copy of the topic, and the preferred replicas lead the partitions that it had`,
      async () => away.length > 0 && (await areCopied(away)) && areLed(away),
    ),
    undo: async () => (home.length > 0 ? place(home) : undefined),
  };
}
