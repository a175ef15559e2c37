import { join } from "node:path";
import { silently, type Progress } from "../../support/progress.js";
import { Activity } from "../activity.js";
import { removeSiteFolder } from "../cleanup/folders.js";
import { reserveFolder } from "../cleanup/ledger.js";
import { whyNoDisks } from "../disk.js";
import { installDiskTools } from "../install/disk-tools.js";
import { JAVA } from "../install/java.js";
import { NODE_JS } from "../install/node-js.js";
import { TOXIPROXY } from "../install/toxiproxy.js";
import { isProgram, whyNoUpgrade, type ExtraJar, type Program } from "../program.js";
import type { Runtime, Site } from "../runtime.js";
import type { Engine } from "./engine.js";
import { createHost } from "./host.js";
import { imageFor, versionChosen, type ImageChoice } from "./images.js";
import { SharedNetwork } from "./network.js";
import { Pod } from "./pod.js";
import { provideImage, type ReadyImage } from "./provide.js";

type ImageOf = (program: Program, progress?: Progress) => Promise<ReadyImage>;

async function openSite(
  engine: Engine,
  shared: SharedNetwork,
  imageOf: ImageOf,
  hostPorts: readonly number[],
): Promise<Site> {
  const holderImage = await imageOf(TOXIPROXY);
  const network = shared.join();
  const pod = new Pod(engine);
  const disks = reserveFolder("disks");
  const activity = new Activity();
  let hosts = 0;

  const site: Site = {
    addHost: (spec) =>
      activity.during(async () => {
        const diskFolder = join(disks.path, String(++hosts), "data");
        const image = await imageOf(spec.program);
        return createHost(spec, { pod, image, imageOf, activity, diskFolder });
      }),
    close: () =>
      activity.end(async () => {
        await pod.remove();
        await network.leave();
        await removeSiteFolder(disks.path);
        disks.release();
      }),
  };
  try {
    await pod.open(holderImage, await network.name, hostPorts);
    return site;
  } catch (error) {
    await site.close();
    throw error;
  }
}

/** Runs each site as one pod of containers. */
export function dockerRuntime(engine: Engine, choice: ImageChoice = {}): Runtime {
  const network = new SharedNetwork(engine.docker);
  const images = new Map<Program, Promise<ReadyImage>>();
  const imageOf: ImageOf = async (program, progress = silently) => {
    const image = images.get(program) ?? provideImage(engine, program, imageFor(program, choice), progress);
    images.set(program, image);
    image.catch(() => images.delete(program));
    return image;
  };

  async function whyNoPowerLoss(): Promise<string | undefined> {
    if (!engine.sharesOurMounts) return "power loss needs root and an engine that runs as root on this very Linux";
    return whyNoDisks();
  }

  async function whyNoJar({ title, program, fileName }: ExtraJar): Promise<string | undefined> {
    const name = imageFor(program, choice);
    const isMakers = name.startsWith(`${program.image.repository}:`);
    if (!isMakers && (await imageOf(program)).jars.some((jar) => fileName.test(jar))) return;
    return `${name} lacks ${title}; use --runtime local, or images built in a checkout of brokerproof`;
  }

  let noPowerLoss: Promise<string | undefined> | undefined;
  return {
    name: "docker",
    capacity: engine.capacity,
    async provide(needs, progress) {
      for (const need of new Set(needs)) {
        if (need === "power-loss") await installDiskTools(progress);
        else if (need === "java-sources") await imageOf(JAVA, progress);
        else if (need === "tap") await imageOf(NODE_JS, progress);
        else if (isProgram(need)) await imageOf(need, progress);
      }
    },
    async lacks(capability) {
      if (capability === "power-loss") return (noPowerLoss ??= whyNoPowerLoss());
      if (typeof capability === "string") return undefined;
      if (!("to" in capability)) return whyNoJar(capability);
      const { from, to } = capability;
      return whyNoUpgrade(to, versionChosen(from, choice), versionChosen(to, choice));
    },
    openSite: (hostPorts) => openSite(engine, network, imageOf, hostPorts),
  };
}
