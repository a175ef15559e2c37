import type { Readable, Writable } from "node:stream";
import type { Progress } from "../support/progress.js";
import type { Capability, Program } from "./program.js";
import type { Command, NodeSpec } from "./topology.js";

/** What the servers have to run on. An engine in a virtual machine has only a part of the machine. */
export interface Capacity {
  cores: number;
  memoryBytes: number;
}

/** Where topologies run: as local processes or as containers. Only what differs between those is behind it. */
export interface Runtime {
  readonly name: "local" | "docker";
  readonly capacity: Capacity;
  /** Makes these ready to run, installing or pulling whatever is missing. */
  provide(needs: readonly (Program | Capability)[], progress: Progress): Promise<void>;
  /** Why this machine can't, or undefined if it can. */
  lacks(capability: Capability): Promise<string | undefined>;
  /** The harness must be able to dial `hostPorts` at 127.0.0.1. */
  openSite(hostPorts: readonly number[]): Promise<Site>;
}

/** One loopback network, and the hosts on it. */
export interface Site {
  addHost(spec: NodeSpec): Promise<Host>;
  /** Ends every process and removes every folder, mount and container of the site. */
  close(): Promise<void>;
}

/** A node's folder, with its files and `data/`, which outlive its processes. */
export interface Host {
  /** Standard output and standard error both go to the process's `output`. */
  run(command: Command): Promise<HostProcess>;
  /** Later commands run this other version of the node's program. Nothing is running. */
  changeProgram(program: Program): Promise<void>;
  /** Fills `data/` from the copy that is kept under this name; without one, calls `prepare` and keeps its result. */
  prepareOnce?(name: string, prepare: () => Promise<void>): Promise<void>;
  /** Empties `data/`. Nothing is running. */
  wipe(): Promise<void>;
  /** Puts on disk all that was written so far. Needs `ownDisk`. */
  syncDisk(): Promise<void>;
  /** From here on nothing reaches the disk, and what was not synced is gone. Needs `ownDisk`. */
  cutDiskPower(): Promise<void>;
  /** Mounts the disk again. Nothing is running. */
  restoreDiskPower(): Promise<void>;
  /** Takes all of the disk's free space, or throws. Needs `ownDisk`. */
  fillDisk(): Promise<void>;
  freeDisk(): Promise<void>;
}

export interface Exit {
  code?: number;
  /** An engine reports only codes, so in a container no signal but SIGKILL is named. */
  signal?: string;
  /** The engine says that it was killed for want of memory. */
  isOutOfMemory?: boolean;
}

export interface HostProcess {
  readonly input: Writable;
  readonly output: Readable;
  /** Never rejects. */
  readonly exited: Promise<Exit>;
  /** SIGKILL to it and its children. */
  kill(): Promise<void>;
  /** SIGTERM. */
  terminate(): Promise<void>;
  pause(): Promise<void>;
  resume(): Promise<void>;
  /** As the kernel or the engine reports it. */
  isPaused(): Promise<boolean>;
}
