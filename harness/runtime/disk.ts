import { execa } from "execa";
import { existsSync } from "node:fs";
import { mkdir, open, readdir, rm, statfs, truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../support/errors.js";
import { silently } from "../support/progress.js";
import { removeSiteFolder } from "./cleanup/folders.js";
import { reserveFolder } from "./cleanup/ledger.js";
import { hasProcFolder } from "./cleanup/processes.js";
import { MKFS_EXT4, XFS_IO } from "./install/disk-tools.js";
import type { Installable } from "./program.js";
import type { Host } from "./runtime.js";

/** The image is sparse: only what is written takes room. */
const DISK_BYTES = 4 * 1024 ** 3;

const FILLER = ".filler";
/** What the file system may keep back for its own records. */
const LAST_BYTES = 64 * 1024;
const FILLING_ROUNDS = 10;

export type Disk = Pick<Host, "syncDisk" | "cutDiskPower" | "restoreDiskPower" | "fillDisk" | "freeDisk">;

export function noDisk(name: string): Disk {
  const refuse = (): Promise<void> => Promise.reject(new Error(`${name} has no disk of its own`));
  return { syncDisk: refuse, cutDiskPower: refuse, restoreDiskPower: refuse, fillDisk: refuse, freeDisk: refuse };
}

async function diskTool(tool: Installable, args: string[]): Promise<void> {
  const installed = await tool.install(silently);
  await execa(installed.executable(tool.name), args, { env: installed.env });
}

/** Empties a folder for good: a power cut doesn't bring its files back. */
export async function emptyFolder(folder: string): Promise<void> {
  for (const name of await readdir(folder)) await rm(join(folder, name), { recursive: true, force: true });
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}

const mount = (image: string, folder: string): Promise<unknown> =>
  execa("mount", ["-t", "ext4", "-o", "loop,nosuid,nodev,noinit_itable", image, folder]);

/**
 * Reserves blocks until none is left. That writes nothing, so the machine's own disk stays as it is. A running server
 * and ext4 itself give blocks back meanwhile, so it takes those too.
 */
async function fill(folder: string): Promise<void> {
  for (let round = 0; round < FILLING_ROUNDS; round++) {
    await diskTool(XFS_IO, ["-f", "-c", `falloc 0 ${DISK_BYTES}`, join(folder, FILLER)]).catch((error: unknown) => {
      if (!messageOf(error).includes("No space left on device")) throw error;
    });
    const { bavail, bsize } = await statfs(folder);
    if (bavail * bsize <= LAST_BYTES) return;
    // Blocks that are set aside for unwritten data, or freed in an open transaction, are settled by this.
    await diskTool(XFS_IO, ["-c", "syncfs", folder]);
  }
  throw new Error("the disk could not be filled: it keeps getting room back");
}

/** Mounts a new, empty ext4 file system on `folder`, from an image beside it. `removeSiteFolder` removes both. */
export async function mountDisk(folder: string, owner = { uid: 0, gid: 0 }): Promise<Disk> {
  let image = `${folder}.img`;
  let outages = 0;
  await writeFile(image, "", { mode: 0o600 });
  await truncate(image, DISK_BYTES);
  const extended = `lazy_itable_init=1,lazy_journal_init=1,nodiscard,root_owner=${owner.uid}:${owner.gid}`;
  await diskTool(MKFS_EXT4, ["-q", "-F", "-m", "0", "-E", extended, image]);
  await mount(image, folder);
  // Kafka and Postgres both refuse a data folder that holds lost+found.
  await emptyFolder(folder);
  return {
    syncDisk: () => diskTool(XFS_IO, ["-c", "syncfs", folder]),
    // Without -f, shutdown flushes neither data nor the journal.
    cutDiskPower: () => diskTool(XFS_IO, ["-x", "-c", "shutdown", folder]),
    async restoreDiskPower() {
      await execa("umount", ["--lazy", folder]);
      // Any mount namespace made meanwhile, as for a container, keeps the dead file system attached to the old image.
      const dead = image;
      image = `${folder}.${++outages}.img`;
      await execa("cp", ["--sparse=always", dead, image]);
      await rm(dead);
      await mount(image, folder);
    },
    fillDisk: () => fill(folder),
    freeDisk: () => rm(join(folder, FILLER), { force: true }),
  };
}

/** Root in a container often may not mount, and only trying tells. This needs none of the disk tools. */
export async function whyNoDisks(): Promise<string | undefined> {
  if (!hasProcFolder) return "power loss needs Linux, to mount a loop device";
  if (process.getuid?.() !== 0) return "power loss needs root, to mount a loop device";
  if (!existsSync("/dev/loop-control")) return "power loss needs loop devices, and /dev/loop-control is missing";
  const trial = reserveFolder("mount-trial");
  try {
    await mkdir(join(trial.path, "data"));
    await execa("mount", ["-t", "tmpfs", "tmpfs", join(trial.path, "data")]);
    await execa("losetup", ["--find"], { env: { PATH: `${process.env.PATH ?? ""}:/usr/sbin:/sbin` } });
    return undefined;
  } catch (error) {
    return `power loss needs to mount a loop device, which this machine refuses: ${messageOf(error).split("\n").at(-1) ?? ""}`;
  } finally {
    await removeSiteFolder(trial.path);
    trial.release();
  }
}
