import { readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname } from "node:path";
import { hasProcFolder, identify, isAlive, type ProcessId } from "./processes.js";

/** A harness process keeps its ledger and its nodes' folders in one workspace, a temporary folder with this prefix. */
export const WORKSPACE_PREFIX = "brokerproof-work-";
export const OWNER_FILE = "owner.json";
export const ENTRIES = "ledger";

/** Something outside the workspace that must not outlive the harness. */
export type LedgerEntry = ({ kind: "process" } & ProcessId) | { kind: "pod"; site: string };

export interface Owner extends ProcessId {
  /** Process ids mean something only within one boot and one namespace. Both are empty without /proc. */
  boot: string;
  namespace: string;
}

export function thisOwner(): Owner {
  const self = identify(process.pid);
  if (!self) throw new Error("this process is missing from the process table");
  if (!hasProcFolder) return { ...self, boot: "", namespace: "" };
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return { ...self, boot, namespace: readlinkSync("/proc/self/ns/pid") };
}

/** An owner in another namespace can't be seen from here, so it counts as alive. So does one whose boot can't be compared. */
export function hasDied(owner: Owner): boolean {
  const { boot, namespace } = thisOwner();
  if (owner.boot !== boot) return owner.boot !== "" && boot !== "";
  return owner.namespace === namespace && !isAlive(owner);
}

export function anyoneCanReach(path: string): boolean {
  return (statSync(path).mode & 0o001) !== 0 && (path === dirname(path) || anyoneCanReach(dirname(path)));
}

/** Root's own temporary folder may be closed to the user that Postgres runs as. */
export function scratchFolder(): string {
  const preferred = realpathSync(tmpdir());
  return process.getuid?.() === 0 && !anyoneCanReach(preferred) ? realpathSync("/tmp") : preferred;
}
