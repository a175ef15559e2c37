import { UsageError } from "../support/errors.js";
import { addPartitionsKind } from "./add-partitions.js";
import { damagedFileKind } from "./damaged-file.js";
import { diskFullKind } from "./disk-full.js";
import { diskWipeKind } from "./disk-wipe.js";
import type { Fault } from "./fault.js";
import { gracefulRestartKind } from "./graceful-restart.js";
import { holdRequestKind } from "./hold-request.js";
import { killKind, postgresKillKind } from "./kill.js";
import { rolesFor, type FaultKind, type FaultScene } from "./kind.js";
import { latencyKind } from "./latency.js";
import { lostReplyKind, postgresLostReplyKind } from "./lost-reply.js";
import { lostRequestKind } from "./lost-request.js";
import { oneWayPartitionKind, partitionKind } from "./partition.js";
import { pauseKind, postgresPauseKind } from "./pause.js";
import { powerLossKind } from "./power-loss.js";
import { publisherCrashKind } from "./publisher-crash.js";
import { reassignKind } from "./reassign.js";
import { postgresResetKind, resetKind } from "./reset.js";
import { rollingUpgradeKind } from "./rolling-upgrade.js";
import { stallKind } from "./stall.js";
import { workerCrashKind } from "./worker-crash.js";
import { workerHoldKind } from "./worker-hold.js";
import { workerPauseKind } from "./worker-pause.js";
import { zoneLossKind } from "./zone-loss.js";

/** Every fault that can be aimed at a role. A change to this list changes what each seed draws. */
export const CATALOGUE: readonly FaultKind[] = [
  killKind,
  pauseKind,
  gracefulRestartKind,
  diskWipeKind,
  partitionKind,
  oneWayPartitionKind,
  latencyKind,
  stallKind,
  resetKind,
  lostRequestKind,
  lostReplyKind,
  workerCrashKind,
  workerPauseKind,
  workerHoldKind,
  postgresKillKind,
  postgresPauseKind,
  postgresResetKind,
  postgresLostReplyKind,
  publisherCrashKind,
  powerLossKind,
  holdRequestKind,
  diskFullKind,
  damagedFileKind,
  zoneLossKind,
  reassignKind,
  addPartitionsKind,
  rollingUpgradeKind,
];

export const KINDS = CATALOGUE.map(({ name }) => name);

export function kindNamed(name: string): FaultKind {
  const kind = CATALOGUE.find((each) => each.name === name);
  if (!kind) throw new UsageError(`There is no fault named ${name}. Choose from: ${KINDS.join(", ")}`);
  return kind;
}

export const needsOwnDisks = (kinds: readonly string[]): boolean => kinds.some((name) => kindNamed(name).needsOwnDisks);

export const needsTap = (kinds: readonly string[]): boolean => kinds.some((name) => kindNamed(name).needsTap);

export const aimInWords = (kind: string, roles: readonly string[]): string =>
  roles.length > 0 ? `${kind} is aimed at ${roles.join(", ")}` : `${kind} has nothing to be aimed at`;

/** The fault of this kind on whatever has the role. */
export async function aimFault(name: string, role: string, scene: FaultScene): Promise<Fault> {
  const kind = kindNamed(name);
  const roles = rolesFor(kind, scene.roles);
  if (!roles.includes(role)) throw new UsageError(aimInWords(name, roles));
  const fault = await kind.aim(scene, role);
  return {
    ...fault,
    name,
    inject() {
      const halting = scene.roles.haltsAfter?.(scene, { kind: name, role }) ?? [];
      for (const node of halting) scene.cluster.deployment.node(node).expectExit();
      return fault.inject();
    },
  };
}
