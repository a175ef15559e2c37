import type { Exit } from "../runtime/runtime.js";
import { condition } from "../support/wait.js";
import { restarting } from "./disk-wipe.js";
import { Missed, type Fault, type Servers } from "./fault.js";
import { onPostgres, type FaultKind } from "./kind.js";

/** SIGKILL. The page cache survives it. Healing starts the nodes on their old data. */
export function kill(cluster: Servers, ...names: [string, ...string[]]): Fault {
  const nodes = names.map((name) => cluster.deployment.node(name));
  const target = names.join(", ");
  let exits: (Exit | undefined)[] = [undefined];
  return {
    name: "kill",
    target,
    async inject() {
      if (!nodes.every((node) => node.isRunning)) throw new Missed(`${target} was down before the kill`);
      await Promise.all(nodes.map((node) => node.kill()));
      exits = nodes.map((node) => node.lastExit);
    },
    landed: condition(`${target} died by SIGKILL`, () => exits.every((exit) => exit?.signal === "SIGKILL")),
    async heal() {
      await Promise.all(names.map((name) => cluster.startNode(name)));
    },
  };
}

export const killKind: FaultKind = {
  ...restarting("kill", kill),
  drawnFor: ["stranded-leader", "first-of-two", "second-of-two"],
};
export const postgresKillKind = onPostgres("postgres-kill", kill);
