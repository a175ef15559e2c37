import { UsageError } from "../support/errors.js";
import { capacityInWords } from "./capacity.js";
import { sweepAbandoned } from "./cleanup/index.js";
import { findEngine, type Engine } from "./docker/engine.js";
import { checkChoice, variableFor, type ByProgram, type ImageChoice } from "./docker/images.js";
import { removeAbandonedPods } from "./docker/labels.js";
import { localRuntime } from "./local/index.js";
import type { Runtime } from "./runtime.js";

export interface RuntimeOptions {
  /** Default: BROKERPROOF_RUNTIME; without it, containers where an engine answers. */
  runtime?: Runtime["name"];
  /** Defaults: BROKERPROOF_<NAME>_IMAGE, then the images of docker/ if BROKERPROOF_IMAGES is `built`. */
  images?: ByProgram;
  /** Defaults: BROKERPROOF_<NAME>_VERSION. */
  versions?: ByProgram;
}

export interface ChosenRuntime {
  runtime: Runtime;
  /** Says which and why, as a sentence for the user. */
  why: string;
}

/** An empty variable counts as unset. */
const variable = (name: string): string | undefined => process.env[name]?.trim() || undefined;

/** What an option says of a program replaces all that the environment says of it. */
function withEnvironment(options: RuntimeOptions): { images: ByProgram; versions: ByProgram } {
  const images = { ...options.images };
  const versions = { ...options.versions };
  const named = Object.keys(process.env).flatMap(
    (name) => /^BROKERPROOF_(\w+)_(?:IMAGE|VERSION)$/.exec(name)?.[1]?.toLowerCase() ?? [],
  );
  for (const program of named.filter((each) => !images[each] && !versions[each])) {
    images[program] = variable(variableFor(program, "IMAGE"));
    versions[program] = variable(variableFor(program, "VERSION"));
  }
  return { images, versions };
}

/** The image or the version that the environment names for the program. */
export const chosenInEnvironment = (program: string): string | undefined =>
  variable(variableFor(program, "IMAGE")) ?? variable(variableFor(program, "VERSION"));

function prefersBuiltImages(): boolean {
  const set = variable("BROKERPROOF_IMAGES");
  if (set === undefined || set === "built") return set === "built";
  throw new UsageError(`BROKERPROOF_IMAGES can only be "built", not ${JSON.stringify(set)}.`);
}

function noEngine(): UsageError {
  const host = variable("DOCKER_HOST");
  const wayOut = process.platform === "linux" ? ", or use --runtime local" : "";
  return new UsageError(
    `No container engine answers${host ? ` at ${host}` : ""}. Start Docker and check that "docker info" works for this user${wayOut}.`,
  );
}

async function inContainers(engine: Engine, choice: ImageChoice): Promise<Runtime> {
  checkChoice(choice);
  await removeAbandonedPods(engine.docker);
  const { dockerRuntime } = await import("./docker/index.js");
  return dockerRuntime(engine, choice);
}

export async function chooseRuntime(options: RuntimeOptions = {}): Promise<ChosenRuntime> {
  const asked: string | undefined = options.runtime ?? variable("BROKERPROOF_RUNTIME");
  if (asked !== undefined && asked !== "local" && asked !== "docker") {
    throw new UsageError(`The runtime must be local or docker, not ${JSON.stringify(asked)}.`);
  }
  if (process.platform === "win32") throw new UsageError("On Windows, run brokerproof inside WSL 2.");
  const { images, versions } = withEnvironment(options);
  const prefersBuilt = prefersBuiltImages();
  const image = Object.values(images).find(Boolean);
  // To run local programs in place of an image that was named would test something else.
  if (asked === "local" && image !== undefined) {
    throw new UsageError(`An image is named (${image}), but the runtime is local.`);
  }
  const isLinux = process.platform === "linux";
  if (asked === "local" && !isLinux) throw new UsageError("Local processes need Linux. Use --runtime docker.");

  await sweepAbandoned();
  if (asked === "local") return { runtime: localRuntime({ versions }), why: "Running as local processes, as asked." };

  const engine = await findEngine();
  const needsContainers = asked === "docker" || image !== undefined || prefersBuilt || !isLinux;
  if (engine && (needsContainers || !engine.elsewhere)) {
    const reason = asked ? "as asked" : "since an engine answers";
    const why = `Running in containers, ${reason} (engine ${engine.version}, with ${capacityInWords(engine.capacity)}).`;
    return { runtime: await inContainers(engine, { images, versions, prefersBuilt }), why };
  }
  if (needsContainers) throw noEngine();
  const reason = engine ? `the container engine is of no use: ${engine.elsewhere}` : "no container engine answers";
  return { runtime: localRuntime({ versions }), why: `Running as local processes, since ${reason}.` };
}
