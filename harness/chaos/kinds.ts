/** Aimed at the node that has one of the broker's roles. */
export const NODE_KINDS = ["kill", "pause", "graceful-restart", "disk-wipe", "partition", "one-way-partition"] as const;
/** Aimed at the links of `clients` or of `followers`. */
export const LINK_KINDS = ["latency", "stall", "reset", "lost-request", "lost-reply"] as const;
export const WORKER_KINDS = ["worker-crash", "worker-pause", "worker-hold"] as const;
export const POSTGRES_KINDS = ["postgres-kill", "postgres-pause", "postgres-reset", "postgres-lost-reply"] as const;

export const KINDS = [
  ...NODE_KINDS,
  ...LINK_KINDS,
  ...WORKER_KINDS,
  ...POSTGRES_KINDS,
  "publisher-crash",
  "power-loss",
] as const;
export type Kind = (typeof KINDS)[number];

/** Power loss needs root, and no broker promises to survive it unless told to sync every write. */
export const DEFAULT_KINDS = KINDS.filter((kind) => kind !== "power-loss");

/** Where a worker can be caught. */
const WORKER_STEPS = ["received", "written", "committed", "progressed"] as const;

export const isAmong = <T extends Kind>(kinds: readonly T[], kind: Kind): kind is T => kinds.includes(kind as T);

/** What a kind can be aimed at, given the roles that the broker's nodes have. */
export function rolesFor(kind: Kind, nodeRoles: readonly string[]): readonly string[] {
  if (kind === "partition") return [...nodeRoles, "followers"];
  if (isAmong(NODE_KINDS, kind)) return nodeRoles;
  if (isAmong(LINK_KINDS, kind)) return ["clients", "followers"];
  if (isAmong(WORKER_KINDS, kind)) return WORKER_STEPS.map((step) => `worker:${step}`);
  if (isAmong(POSTGRES_KINDS, kind)) return ["postgres"];
  return [kind === "power-loss" ? "cluster" : "publisher"];
}
