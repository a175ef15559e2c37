import { chown, cp, mkdir, readdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { inheritedEnv } from "../../support/environment.js";
import { silently } from "../../support/progress.js";
import { argvOf } from "../argv.js";
import { releaseSharedMemory } from "../cleanup/folders.js";
import { ensureEntry, findEntry, fingerprint } from "../install/entry.js";
import type { Installed, Program } from "../program.js";
import type { Host, HostProcess } from "../runtime.js";
import type { NodeSpec } from "../topology.js";
import { emptyFolder, mountDisk, noDisk } from "../disk.js";
import type { Account, Launch } from "./process.js";

export interface PlaceOnMachine {
  folder: string;
  install: (program: Program) => Promise<Installed>;
  account?: Account;
  start: (launch: Launch) => Promise<HostProcess>;
}

export async function createHost(spec: NodeSpec, { folder, install, account, start }: PlaceOnMachine): Promise<Host> {
  let installed = await install(spec.program);
  const data = join(folder, "data");
  const temporary = join(folder, "tmp");
  for (const each of [folder, data, temporary]) await mkdir(each, { mode: 0o700 });
  for (const [name, text] of Object.entries(spec.files ?? {})) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), text);
  }
  if (account) {
    const names = await readdir(folder, { recursive: true });
    for (const name of [...names, "."]) await chown(join(folder, name), account.uid, account.gid);
  }
  const disk = spec.ownDisk ? await mountDisk(data, account) : noDisk(spec.name);

  const env = { ...inheritedEnv(), HOME: folder, TMPDIR: temporary, TZ: "UTC", LANG: "C.UTF-8" };
  return {
    run: async (command) =>
      start({ argv: argvOf(command, installed, temporary), cwd: folder, env: { ...env, ...installed.env }, account }),
    async changeProgram(program) {
      installed = await install(program);
    },
    async prepareOnce(name, prepare) {
      const entry = `prepared-${fingerprint(JSON.stringify([name, installed.classPath]))}`;
      const kept = findEntry(entry);
      if (kept) return cp(join(kept.folder, "data"), data, { recursive: true });
      await prepare();
      const build = (copy: string) => cp(data, join(copy, "data"), { recursive: true }).then(() => "a first start");
      // It only saves time, and the cache may be read-only.
      await ensureEntry({ name: entry, title: name, build }, silently).catch(() => undefined);
    },
    async wipe() {
      await releaseSharedMemory(data);
      await emptyFolder(data);
    },
    ...disk,
  };
}
