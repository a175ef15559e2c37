import { join } from "node:path";
import { silently, type Progress } from "../../support/progress.js";
import { Activity } from "../activity.js";
import { capacityOfMachine } from "../capacity.js";
import { removeSiteFolder } from "../cleanup/folders.js";
import { reserveFolder } from "../cleanup/ledger.js";
import { installDiskTools } from "../install/disk-tools.js";
import { inVersion, isProgram, whyNoUpgrade, type Installed, type LaterVersion, type Program } from "../program.js";
import type { HostProcess, Runtime, Site } from "../runtime.js";
import { whyNoDisks } from "../disk.js";
import { createHost } from "./host.js";
import { startProcess, type Launch } from "./process.js";
import { NOBODY, withinReach } from "./unprivileged.js";

export interface LocalOptions {
  /** By the name of the program. */
  versions?: Partial<Record<string, string>>;
}

function openSite(install: (program: Program) => Promise<Installed>): Site {
  const site = reserveFolder("site");
  const activity = new Activity();
  const running = new Set<HostProcess>();
  let hosts = 0;

  const start = (launch: Launch): Promise<HostProcess> =>
    activity.during(async () => {
      const started = await startProcess(launch);
      running.add(started);
      void started.exited.then(() => running.delete(started));
      return started;
    });

  return {
    addHost: (spec) =>
      activity.during(async () => {
        const folder = join(site.path, `${++hosts}-${spec.name.replace(/[^\w-]/g, "_")}`);
        if (!spec.program.refusesRoot || process.getuid?.() !== 0) {
          return createHost(spec, { folder, install, start });
        }
        const reachable = async (program: Program) => withinReach(await install(program), `${folder}-program`);
        return createHost(spec, { folder, install: reachable, account: NOBODY, start });
      }),
    close: () =>
      activity.end(async () => {
        await Promise.all([...running].map((each) => each.kill()));
        await removeSiteFolder(site.path);
        site.release();
      }),
  };
}

/** Runs each node as a process of this machine, which must be Linux. */
export function localRuntime({ versions = {} }: LocalOptions = {}): Runtime {
  const installed = new Map<Program, Installed>();
  const chosen = (program: Program) => inVersion(program, program.pinned ?? versions[program.name]);
  const install = async (program: Program, progress: Progress = silently): Promise<Installed> => {
    const found = installed.get(program) ?? (await chosen(program).install(progress));
    installed.set(program, found);
    return found;
  };
  let noDisks: Promise<string | undefined> | undefined;

  async function whyNoLaterVersion({ title, from, to }: LaterVersion): Promise<string | undefined> {
    const [old, next] = await Promise.all([chosen(from).inspect(), chosen(to).inspect()]);
    for (const each of [old, next]) if (each.state === "missing") return `${title} needs both versions. ${each.how}`;
    if (old.state === "installed" && next.state === "installed") return whyNoUpgrade(to, old.version, next.version);
    return undefined;
  }

  return {
    name: "local",
    capacity: capacityOfMachine(),
    async provide(needs, progress) {
      for (const need of new Set(needs)) {
        if (need === "power-loss") await installDiskTools(progress);
        else if (isProgram(need)) await install(need, progress);
      }
    },
    async lacks(capability) {
      if (capability === "power-loss") return (noDisks ??= whyNoDisks());
      return typeof capability === "object" && "to" in capability ? whyNoLaterVersion(capability) : undefined;
    },
    openSite: () => Promise.resolve(install).then(openSite),
  };
}
