import { UsageError } from "../support/errors.js";
import { onlyFields, text } from "../support/fields.js";
import { pinnedTo, type Program } from "./program.js";
import type { WireProtocol } from "./tap/framing.js";

export const LOOPBACK = "127.0.0.1";

/**
 * Runs in the node's own folder, so paths are relative: its `files`, and `data/`.
 * `java` is a main class or a source file; the runtime adds the program's class path. `script` is for `sh`.
 */
export type Command =
  | { java: string; flags?: string[]; args: string[] }
  | { executable: string; args: string[] }
  | { script: string; args: string[] };

export interface NodeSpec {
  name: string;
  program: Program;
  /** What a rolling upgrade starts it on. */
  upgradesTo?: Program;
  /** Written once, so a server may rewrite them. */
  files?: Record<string, string>;
  /** Run to completion before a start on an empty `data/`. */
  prepare?: Command[];
  /** Nodes that give the same name may start on a copy of what `prepare` once made. After a wipe it runs again. */
  preparedAs?: string;
  command: Command;
  /** Ports that the harness dials directly: the way in that no fault touches. */
  probePorts?: number[];
  /** Puts `data/` on a disk of its own that can lose power. */
  ownDisk?: boolean;
  /** Nodes of one zone can be lost together. */
  zone?: string;
}

/** The versions before and after a rolling upgrade. One that is left out is the version that the run was given. */
export interface UpgradePath {
  from?: string;
  to?: string;
}

export const upgradePath = onlyFields<UpgradePath>({ from: text, to: text }).optional();

export const programsOn = (
  path: UpgradePath | undefined,
  program: Program,
): Pick<NodeSpec, "program" | "upgradesTo"> => ({
  program: pinnedTo(program, path?.from),
  upgradesTo: path && pinnedTo(program, path.to),
});

/** The `from` of a link that the application under test dials. */
export const CLIENT = "client";

/** One direction of dialling, through Toxiproxy. */
export interface LinkSpec {
  /** A node's name, `CLIENT`, or a name for several diallers who share the link. */
  from: string;
  to: string;
  /** Tells apart links between the same pair. */
  purpose?: string;
  /** Another loopback address, where each dialler needs its own for one port. */
  listenHost?: string;
  listenPort: number;
  targetPort: number;
}

/** Nodes listen on 127.0.0.1, and every address is the same in all runtimes. */
export interface Topology {
  nodes: NodeSpec[];
  links: LinkSpec[];
  /** For the tap. */
  protocol?: WireProtocol;
}

/** The zones of the nodes that store data. By default each has its own, named by its number from 1. */
export function zonesOf(count: number, given?: readonly string[]): string[] {
  if (given && given.length !== count) throw new UsageError(`"zones" must name one for each of ${count} nodes`);
  return Array.from({ length: count }, (_, at) => given?.[at] ?? String(at + 1));
}

/** Gives a free port each time it is called. */
export type NextPort = () => number;

/** A plan's nodes, laid out on ports that nothing will use. */
export function nodesOf(plan: { lay(nextPort: NextPort): Topology }): NodeSpec[] {
  let port = 0;
  return plan.lay(() => ++port).nodes;
}
