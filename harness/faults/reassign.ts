import { Missed, type Fault } from "./fault.js";
import type { FaultKind, Operated } from "./kind.js";
import { losingData } from "./losing-data.js";

/** Takes the copies off a node, in the broker's own way. Healing lets it hold copies again. */
export function reassign(on: Operated, node: string): Fault {
  const move = on.roles.moveOff?.(on, node);
  if (!move) throw new Missed("this broker moves no copies between nodes");
  return { name: "reassign", target: node, inject: () => move.carryOut(), landed: move.done, heal: () => move.undo() };
}

export const reassignKind: FaultKind = {
  name: "reassign",
  group: "disk",
  appliesTo: (roles) => "moveOff" in roles,
  // The move is the failover, so healing waits for no other.
  ...losingData("whole disk", (node, scene) => ({ ...reassign(scene, node), healsWhen: undefined })),
};
