import { UsageError } from "../support/errors.js";
import type { Progress } from "../support/progress.js";
import { isAtLeast } from "./install/versions.js";

/** A program on this machine, ready to run. */
export interface Installed {
  executable(name: string): string;
  /** To add to the environment of its processes. */
  env: Record<string, string>;
  classPath?: string;
  javaFlags?: string[];
  /** The folder in the cache that holds the program, unless it is the machine's own. */
  home?: string;
}

export type InstallState =
  | { state: "installed"; version: string; source: string; path: string }
  /** The first run that needs it gets it, as `how` says. */
  | { state: "installable"; how: string }
  /** It serves only to install what is there already. */
  | { state: "unneeded" }
  /** The user has to act, as `how` says. */
  | { state: "missing"; how: string };

/** Something that a run needs on this machine, and that `doctor` lists. */
export interface Installable<Result = Installed> {
  name: string;
  title: string;
  /** Finds it, or installs it into the cache. */
  install: (progress: Progress) => Promise<Result>;
  /** Writes nothing and uses no network. */
  inspect: () => Promise<InstallState>;
  runsOn?: Installable<unknown>;
  /** Needed only until it is installed. */
  installedWith?: Installable<unknown>;
}

/** What we rely on in a maker's image, from its Dockerfile. The images of docker/ have the same layout. */
export interface ImageLayout {
  repository: string;
  version: string;
  /** For an image that starts as root and leaves the switch to its start-up script, which we don't run. */
  user?: string;
  /** What our commands call each executable, and its path or its name on the image's PATH. */
  executables: Record<string, string>;
  jars?: string;
  /** A JRE can't run a source file. */
  hasCompiler?: boolean;
  hasShell: boolean;
}

/** What a node runs, in either runtime. Its name is the one in BROKERPROOF_NAME_VERSION and in docker/images. */
export interface Program extends Installable {
  image: ImageLayout;
  /** The same in another version; throws if that is no version. Without it, only containers offer a choice. */
  inVersion?: (version: string) => Installable;
  /** It runs in this version, whichever the runtime was told to run. */
  pinned?: string;
  refusesRoot?: boolean;
  /** What its log says of a full disk, where that is not the system's own message. */
  fullDiskMessage?: RegExp;
}

/** As it is installed on this machine. */
export function inVersion(program: Program, version: string | undefined): Installable {
  if (version === undefined) return program;
  if (!program.inVersion) throw new UsageError(`The version of ${program.name} can be chosen only in containers.`);
  return program.inVersion(version);
}

const pinnedPrograms = new Map<string, Program>();

/** The same object each time, since a runtime remembers by that what it has provided. */
export function pinnedTo(program: Program, version: string | undefined): Program {
  if (version === undefined) return program;
  const key = `${program.name} ${version}`;
  const pinned = pinnedPrograms.get(key) ?? { ...program, pinned: version };
  pinnedPrograms.set(key, pinned);
  return pinned;
}

/** A later version of a program, for nodes that start on an earlier one. */
export interface LaterVersion {
  title: string;
  from: Program;
  to: Program;
}

export const whyNoUpgrade = ({ title }: Program, from: string, to: string): string | undefined =>
  isAtLeast(from, to) ? `an upgrade needs a later ${title} than ${from}, and this run has ${to}` : undefined;

/** A jar that is installed with a program, but that its maker's image leaves out. */
export interface ExtraJar {
  title: string;
  program: Program;
  fileName: RegExp;
}

/** What a case can ask beyond running programs. `java-sources` runs a Java source file on a program's jars. */
export type Capability = "power-loss" | "java-sources" | "tap" | ExtraJar | LaterVersion;

export const isProgram = (need: Program | Capability): need is Program => typeof need === "object" && "image" in need;
