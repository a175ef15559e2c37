import type { Move, TopicOn } from "../../cluster/cluster.js";
import { Missed } from "../../faults/fault.js";
import { condition, happens } from "../../support/wait.js";
import type { PulsarCluster } from "./cluster.js";
import { hasCopyOn } from "./probe.js";

const COPY_DEADLINE = { withinMs: 120_000 };

/**
 * Shuts a bookie down, waits until auto-recovery has copied its ledgers from their other copies, and empties its disk.
 * A ledger with no other copy can't be waited for. Undoing it starts the bookie as a new one.
 */
export function decommissionBookie({ cluster }: TopicOn<PulsarCluster>, name: string): Move {
  const { probe, deployment } = cluster;
  const node = deployment.node(name);
  let wasEmptied = false;
  return {
    async carryOut() {
      const { autoRecovery, bookies } = probe.region;
      const listed = condition("BookKeeper lists its ledgers", async () =>
        Promise.all((await probe.ledgerIds()).map((id) => probe.ledger(id))),
      );
      const held = (await deployment.until(listed)).flatMap((own) => (own && hasCopyOn(own, name) ? own : []));
      if (held.length === 0) throw new Missed(`${name} has no ledger`);
      if (!autoRecovery || held.some(({ ensembleSize }) => ensembleSize >= bookies.length)) {
        throw new Missed("decommissioning needs auto-recovery and a spare bookie");
      }
      if (!(await happens(node.stopGracefully()))) throw new Missed(`${name} did not finish its shutdown in time`);
      const replaced = condition(`auto-recovery has replaced ${name}`, () => probe.hasReplaced(name));
      await deployment.until(replaced, COPY_DEADLINE);
      await node.wipe();
      wasEmptied = node.isBlank;
    },
    done: condition(
      `${name} has left and is empty, and no ledger with a second copy names it`,
      async () => wasEmptied && !(await probe.liveBookies()).includes(name) && probe.hasReplaced(name),
    ),
    undo: () => cluster.startNode(name),
  };
}
