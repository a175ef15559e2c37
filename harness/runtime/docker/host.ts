import type Dockerode from "dockerode";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Activity } from "../activity.js";
import { argvOf, type ProgramPaths } from "../argv.js";
import { emptyFolder, mountDisk, noDisk, type Disk } from "../disk.js";
import { JAVA } from "../install/java.js";
import type { Program } from "../program.js";
import type { Host, HostProcess } from "../runtime.js";
import type { Command, NodeSpec } from "../topology.js";
import { folderArchive, NODE_FOLDER } from "./archive.js";
import type { ImageWithUser, Pod } from "./pod.js";

export interface PlaceInPod {
  pod: Pod;
  image: ImageWithUser;
  imageOf: (program: Program) => Promise<ImageWithUser>;
  activity: Activity;
  /** A folder of this machine, used only for a disk that can lose power. */
  diskFolder: string;
}

const DATA = `${NODE_FOLDER}/data`;
const TEMPORARY = `${NODE_FOLDER}/tmp`;

const pathsIn = ({ name, layout }: ImageWithUser): ProgramPaths => ({
  classPath: layout.jars && `${layout.jars}/*`,
  executable(executable) {
    const path = layout.executables[executable];
    if (!path) throw new Error(`No executable "${executable}" in ${name}`);
    return path;
  },
});

const bind = (folder: string): Dockerode.MountSettings => ({ Type: "bind", Source: folder, Target: DATA });

/** An engine that can't see our mount would use the folder beneath it, where a power cut loses nothing. */
async function mountSharedDisk({ pod, image, diskFolder }: PlaceInPod): Promise<Disk> {
  await mkdir(diskFolder, { recursive: true, mode: 0o700 });
  const disk = await mountDisk(diskFolder, image.account);
  await writeFile(join(diskFolder, "marker"), "");
  await pod.script(image, `test -e ${DATA}/marker || { echo the engine cannot see the disk at its path; exit 1; }`, {
    hostSettings: { Mounts: [bind(diskFolder)] },
  });
  await emptyFolder(diskFolder);
  return disk;
}

/** The node's folder is a volume, and each command a container that mounts it. */
export async function createHost(spec: NodeSpec, place: PlaceInPod): Promise<Host> {
  const { pod, activity, diskFolder } = place;
  let { image } = place;
  const disk = spec.ownDisk ? await mountSharedDisk(place) : noDisk(spec.name);
  const extras = {
    settings: { WorkingDir: NODE_FOLDER, Env: [`HOME=${NODE_FOLDER}`, `TMPDIR=${TEMPORARY}`, "TZ=UTC"] },
    hostSettings: { Mounts: [await pod.volume(NODE_FOLDER), ...(spec.ownDisk ? [bind(diskFolder)] : [])] },
  };

  // The first container brings the files, and any other waits for that.
  let filled: Promise<unknown> | undefined;
  const inFolder = <T>(start: (withFiles: Parameters<Pod["start"]>[2]) => Promise<T>): Promise<T> =>
    activity.during(() => {
      if (filled) return filled.then(() => start(extras));
      const first = start({ ...extras, archive: folderArchive(spec.files ?? {}, image.account) });
      filled = first;
      return first;
    });

  /** For a source file, where the image has only a JRE. */
  async function runInJdk(command: Command): Promise<HostProcess> {
    const { account, layout } = image;
    const jdk = await place.imageOf(JAVA);
    await inFolder((withFiles) => pod.script(image, `test -e jars || cp -RL ${layout.jars ?? ""} jars`, withFiles));
    const argv = argvOf(command, { ...pathsIn(jdk), classPath: "jars/*" }, TEMPORARY);
    const settings = { ...extras.settings, User: `${account.uid}:${account.gid}` };
    return activity.during(() => pod.start(jdk, argv, { ...extras, settings }));
  }

  return {
    async run(command) {
      if ("java" in command && command.java.endsWith(".java") && !image.layout.hasCompiler) {
        return runInJdk(command);
      }
      const argv = argvOf(command, pathsIn(image), TEMPORARY);
      return inFolder((withFiles) => pod.start(image, argv, withFiles));
    },
    async changeProgram(program) {
      const next = await place.imageOf(program);
      if (next.account.uid !== image.account.uid) {
        throw new Error(`${next.name} runs as another user than ${image.name}, whose files it must take over`);
      }
      image = next;
    },
    async wipe() {
      if (spec.ownDisk) await emptyFolder(diskFolder);
      else await inFolder((withFiles) => pod.script(image, `rm -rf ${DATA}/* ${DATA}/.[!.]* ${DATA}/..?*`, withFiles));
    },
    ...disk,
  };
}
