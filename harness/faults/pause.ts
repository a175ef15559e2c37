import { condition } from "../support/wait.js";
import { Missed, type Fault, type Servers } from "./fault.js";
import { onPostgres, onProcess, type FaultKind } from "./kind.js";

/** Freezes the node with its connections open, like a long garbage collection. */
export function pause(cluster: Servers, name: string): Fault {
  const node = cluster.deployment.node(name);
  return {
    name: "pause",
    target: name,
    async inject() {
      if (!node.isRunning) throw new Missed(`${name} was down before the pause`);
      await node.pause();
    },
    landed: condition(`${name} is frozen`, () => node.isPaused()),
    heal: () => node.resume(),
  };
}

export const pauseKind: FaultKind = { ...onProcess("pause", pause), drawnFor: ["first-of-two", "second-of-two"] };
export const postgresPauseKind = onPostgres("postgres-pause", pause);
