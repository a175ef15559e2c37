import { join } from "node:path";
import { unpackFromDebian } from "../../harness/runtime/install/debian.js";
import { ensureEntry } from "../../harness/runtime/install/entry.js";
import type { Progress } from "../../harness/support/progress.js";

/** Gives the path of an image registry's server. */
export async function installRegistry(progress: Progress): Promise<string> {
  const build = async (folder: string): Promise<string> => {
    await unpackFromDebian(join(folder, "root"), () => ["docker-registry"]);
    return "Debian's packages";
  };
  const { folder } = await ensureEntry(
    { name: "registry", title: "Unpacking Debian's image registry", build },
    progress,
  );
  return join(folder, "root/usr/bin/docker-registry");
}
