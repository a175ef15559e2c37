import { execFile } from "node:child_process";
import { lstat, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);
const readOrNothing = (path: string): Promise<string> => readFile(path, "utf8").catch(() => "");

async function mountsUnder(folder: string): Promise<string[]> {
  const unescape = (path = ""): string =>
    path.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
  return (await readOrNothing("/proc/self/mounts"))
    .split("\n")
    .map((line) => unescape(line.split(" ")[1]))
    .filter((path) => path.startsWith(`${folder}/`))
    .reverse();
}

/** A killed Postgres leaves a System V segment behind. Its lock file names it, on the seventh line. */
export async function releaseSharedMemory(dataFolder: string): Promise<void> {
  const lockFile = join(dataFolder, "postmaster.pid");
  const [key, id] = (await readOrNothing(lockFile)).split("\n")[6]?.match(/\d+/g) ?? [];
  if (!id) return;
  const owner = String((await lstat(lockFile)).uid);
  const segments = (await readOrNothing("/proc/sysvipc/shm")).split("\n").map((line) => line.trim().split(/\s+/));
  const isIt = (segment: string[]): boolean =>
    Number(segment[0]) >>> 0 === Number(key) >>> 0 && segment[1] === id && segment[9] === owner;
  if (segments.some(isIt)) await run("ipcrm", ["-m", id]);
}

/** Removes a folder of hosts' folders, in which nothing is running any more. */
export async function removeSiteFolder(folder: string): Promise<void> {
  for (const host of await readdir(folder).catch(() => [])) await releaseSharedMemory(join(folder, host, "data"));
  // Lazily, so that a shell left in the folder can't keep it. The loop device goes with the mount.
  for (const mount of await mountsUnder(folder)) await run("umount", ["--lazy", mount]);
  // Node retries at every level, so its own delay would hold a sweep for seconds at a disk that was mounted just now.
  await rm(folder, { recursive: true, force: true, maxRetries: 3, retryDelay: 10 });
}
