import type { Database } from "../app/database.js";
import { HELD_UP_MS, type Load } from "../app/publisher/load.js";
import type { Supervisor } from "../app/supervisor.js";
import type { Hold } from "../app/worker/crew.js";
import type { Step } from "../app/worker/handling.js";
import type { Cluster, Roles, TopicOn } from "../cluster/cluster.js";
import type { Link } from "../runtime/link.js";
import type { Tap } from "../runtime/tap/tap.js";
import { condition, DeadlineMissed, type Condition } from "../support/wait.js";
import { Missed, type Fault, type Servers } from "./fault.js";
import { linksToHit } from "./on-links.js";

/** What an operator works on. A story gives its `run`. */
export interface Operated extends TopicOn<Cluster> {
  roles: Roles;
}

/** What there is to aim at. */
export interface FaultScene extends Operated {
  db: Database;
  clientLinks: Link[];
  /** On those links, if the story has started it. */
  tap: Tap | undefined;
  supervisor: Supervisor;
  load: Load;
  /** Throws `Missed` if no node has the role. */
  nodeIn(role: string): Promise<string>;
  /** As on a pod with no volume: a node that restarts has lost its disk. */
  isEphemeral?: boolean;
}

/** Where a worker can be caught. */
const WORKER_STEPS: Step[] = ["received", "written", "committed", "progressed"];
const CATCH_DEADLINE_MS = 3000;

/** The roles that each group of faults is aimed at. Those of `node` and `disk` are the broker's own. */
const ROLES_OF_GROUP = {
  node: [],
  disk: [],
  links: ["clients", "followers"],
  requests: ["clients"],
  worker: WORKER_STEPS.map((step) => `worker:${step}`),
  postgres: ["postgres"],
  publisher: ["publisher"],
  cluster: ["cluster"],
};

export type FaultGroup = keyof typeof ROLES_OF_GROUP;

/** The loss of a leader whose followers are cut off, and each of two faults on nodes that overlap. */
export type EpisodePart = "stranded-leader" | "first-of-two" | "second-of-two";

/** A fault as the catalogue lists it. */
export interface FaultKind {
  name: string;
  group: FaultGroup;
  /** Besides its group's. */
  moreRoles?: string[];
  /** It needs nodes with disks of their own, and so root. */
  needsOwnDisks?: boolean;
  /** The tap must be on the clients' links before they connect. */
  needsTap?: boolean;
  /** `chaos` draws it only if `--faults` names it. */
  isOptIn?: boolean;
  /** The parts of an episode that `chaos` may draw it for, besides that of its only fault on a node. */
  drawnFor?: EpisodePart[];
  /** `chaos` draws it only for the roles whose disk the cluster can do without. */
  losesData?: boolean;
  /** It can be done once, to a cluster that was planned with two versions. */
  upgrades?: boolean;
  /** Keys may go to other partitions afterwards, where nothing orders them behind their older events. */
  movesKeys?: boolean;
  /** By default it applies to every broker. */
  appliesTo?(roles: Roles): boolean;
  aim(scene: FaultScene, role: string): Fault | Promise<Fault>;
}

/** None, on a broker that it doesn't apply to. */
export function rolesFor(kind: FaultKind, roles: Roles): string[] {
  if (kind.appliesTo?.(roles) === false) return [];
  const ofGroup = { ...ROLES_OF_GROUP, node: Object.keys(roles.holders), disk: roles.wipeable }[kind.group];
  return [...ofGroup, ...(kind.moreRoles ?? [])];
}

function clusterNotices({ cluster, load }: FaultScene): Condition {
  const writes = load.suffers();
  return condition(
    `${writes.what}, or the cluster reported itself unhealthy`,
    async () => (await writes.holds()) || !(await cluster.isHealthy()),
  );
}

type OnNode = (cluster: Cluster, node: string) => Fault;

export const onProcess = (name: string, make: OnNode): FaultKind => ({
  name,
  group: "node",
  async aim(scene, role) {
    const node = await scene.nodeIn(role);
    return { ...make(scene.cluster, node), occupies: node };
  },
});

export const onLinksOfNode = (name: string, make: OnNode): FaultKind => ({
  name,
  group: "node",
  async aim(scene, role) {
    const node = await scene.nodeIn(role);
    return { ...make(scene.cluster, node), target: node, evidence: () => clusterNotices(scene) };
  },
});

export const onLinks = (name: string, make: (links: Link[]) => Fault): FaultKind => ({
  name,
  group: "links",
  async aim(scene, role) {
    const { cluster, roles } = scene;
    if (role === "clients") return { ...make(scene.clientLinks), evidence: () => scene.load.suffers() };
    const writer = await scene.nodeIn(roles.writer);
    const links = linksToHit(cluster, (link) => roles.isFollowerLink(link, writer));
    return { ...make(links), evidence: () => clusterNotices(scene) };
  },
});

export const onWorker = (name: string, make: (hold: Hold) => Promise<Fault>): FaultKind => ({
  name,
  group: "worker",
  async aim({ supervisor }, role) {
    const step = WORKER_STEPS.find((each) => role === `worker:${each}`) ?? "received";
    const hold = supervisor.crew.hold(undefined, step);
    const worker = await hold.reached(CATCH_DEADLINE_MS).catch((error: unknown) => {
      hold.release();
      throw error instanceof DeadlineMissed ? new Missed(error.message) : error;
    });
    supervisor.watch(worker);
    return make(hold);
  },
});

export const onPostgres = (name: string, make: (server: Servers, node: string) => Fault): FaultKind => ({
  name,
  group: "postgres",
  aim: ({ db }) => ({ ...make(db.server, "postgres"), occupies: "postgres" }),
});

export const onPostgresLinks = (name: string, make: (links: Link[]) => Fault): FaultKind => ({
  name,
  group: "postgres",
  aim: ({ db, supervisor }) => ({ ...make(db.links), evidence: () => supervisor.crew.transactionsSuffer(HELD_UP_MS) }),
});
