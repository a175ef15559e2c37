import { ImageName } from "testcontainers";
import { messageOf, UsageError } from "../../support/errors.js";
import type { Progress } from "../../support/progress.js";
import { NOBODY } from "../local/unprivileged.js";
import type { ImageLayout, Program } from "../program.js";
import type { Engine } from "./engine.js";
import { builtImage, builtName, variableFor } from "./images.js";
import { Pod, type Image, type ImageWithUser } from "./pod.js";
import { pullImage } from "./pull.js";

export interface ReadyImage extends ImageWithUser {
  /** The file names on its class path. */
  jars: string[];
}

async function pull(engine: Engine, program: Program, name: string, progress: Progress): Promise<void> {
  const image = ImageName.fromString(name);
  if (await engine.client.image.exists(image)) return;
  if (name === builtImage(builtName(program)))
    throw new UsageError(`The engine has no ${name}. In a checkout of brokerproof, run: npm run build:images`);
  try {
    await progress(`Pulling ${image.string}`, (show) => pullImage(engine, image, show));
  } catch (error) {
    throw new UsageError(
      [
        `Could not pull ${image.string}: ${messageOf(error).trim()}`,
        "Any of these gets round it:",
        "  run without containers (Linux):  --runtime local",
        `  name an image you can reach:     ${variableFor(program.name, "IMAGE")}=…`,
        "  build the images here (Linux):   npm run build:images in a checkout of brokerproof, then set BROKERPROOF_IMAGES=built",
      ].join("\n"),
    );
  }
}

/** Prints the user's id, the group's, and then the jars. */
const surveyScript = ({ executables, jars }: ImageLayout): string =>
  [
    ...Object.values(executables).map(
      (name) => `command -v ${name} >/dev/null || { echo no ${name} on PATH; exit 1; }`,
    ),
    "id -u",
    "id -g",
    ...(jars ? [`ls ${jars}`] : []),
  ].join("\n");

async function survey(engine: Engine, image: Image): Promise<ReadyImage> {
  if (!image.layout.hasShell) return { ...image, account: NOBODY, jars: [] };
  const pod = new Pod(engine);
  try {
    const printed = await pod.script(image, surveyScript(image.layout));
    const [, uid, gid, rest = ""] = /^(\d+)\n(\d+)\n(.*)/ms.exec(printed) ?? [];
    if (!uid) throw new Error(printed);
    return { ...image, account: { uid: Number(uid), gid: Number(gid) }, jars: rest.split("\n") };
  } catch (error) {
    const { repository } = image.layout;
    throw new UsageError(`${image.name} does not run as an image of ${repository} does: ${messageOf(error).trim()}`);
  } finally {
    await pod.remove();
  }
}

/** Pulls an image if need be and looks inside, so that one we can't use is refused before any cluster starts. */
export async function provideImage(
  engine: Engine,
  program: Program,
  name: string,
  progress: Progress,
): Promise<ReadyImage> {
  await pull(engine, program, name, progress);
  const { Config } = await engine.client.image.inspect(ImageName.fromString(name));
  const volumes = Object.keys({ ...Config.Volumes });
  return survey(engine, { name, layout: program.image, volumes });
}
