import { UsageError } from "../../support/errors.js";
import type { Program } from "../program.js";

/** By the name of the program. */
export type ByProgram = Partial<Record<string, string>>;

export interface ImageChoice {
  images?: ByProgram;
  versions?: ByProgram;
  /** The images of docker/ stand in for the makers'. */
  prefersBuilt?: boolean;
}

/** Under localhost, so that nobody can publish an image of that name for us to pull. */
export const builtImage = (name: string): string => `localhost/brokerproof/${name}:built`;

export const variableFor = (program: string, what: "IMAGE" | "VERSION"): string =>
  `BROKERPROOF_${program.toUpperCase()}_${what}`;

const bothGiven = (program: string, image: string, version: string): UsageError =>
  new UsageError(`Both an image (${image}) and a version (${version}) are given for ${program}. Drop one.`);

/** Refuses what is wrong whichever programs come to run. */
export function checkChoice({ images = {}, versions = {} }: ImageChoice): void {
  for (const program of Object.keys({ ...images, ...versions })) {
    const [image, version] = [images[program], versions[program]];
    if (image !== undefined && version !== undefined && image !== builtImage(program)) {
      throw bothGiven(program, image, version);
    }
    if (version !== undefined && !/^\w[\w.-]{0,127}$/.test(version)) {
      throw new UsageError(`${JSON.stringify(version)} is not a version of ${program}'s image.`);
    }
    if (image !== undefined && !/^[a-z\d][\w.:/@-]{0,400}$/i.test(image)) {
      throw new UsageError(`${JSON.stringify(image)}, given for ${program}, is not the name of an image.`);
    }
  }
}

/** What docker/ calls its image of the program. */
export const builtName = ({ name, pinned }: Program): string => (pinned ? `${name}-${pinned}` : name);

export const versionChosen = ({ name, pinned, image }: Program, { versions }: ImageChoice): string =>
  pinned ?? versions?.[name] ?? image.version;

export function imageFor(program: Program, choice: ImageChoice): string {
  const [{ name, pinned, image: makers }, { images, prefersBuilt }] = [program, choice];
  const version = versionChosen(program, choice);
  if (pinned) return prefersBuilt ? builtImage(builtName(program)) : `${makers.repository}:${version}`;
  const image = images?.[name] ?? (prefersBuilt ? builtImage(name) : undefined);
  // A built image holds the default version, so asking for that one too is no contradiction.
  if (image !== undefined && version !== makers.version) throw bothGiven(name, image, version);
  return image ?? `${makers.repository}:${version}`;
}
