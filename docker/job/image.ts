import type Dockerode from "dockerode";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BROKERS } from "../../harness/brokers/index.js";
import { builtImage } from "../../harness/runtime/docker/images.js";
import { cacheFolder, entriesFolder } from "../../harness/runtime/install/cache.js";
import { POSTGRES } from "../../harness/runtime/install/postgres.js";
import { TOXIPROXY } from "../../harness/runtime/install/toxiproxy.js";
import { packagePath } from "../../harness/support/package.js";
import type { Progress } from "../../harness/support/progress.js";
import { build, buildImages } from "../images/build.js";
import { imageRecipes, postgresContents } from "../images/contents.js";
import type { Root } from "../images/root.js";

export const JOB_IMAGE = builtImage("job");
const HOME = "/opt/brokerproof";

function addPackage(root: Root): void {
  const { packages } = JSON.parse(readFileSync(packagePath("package-lock.json"), "utf8")) as {
    packages: Record<string, { dev?: boolean }>;
  };
  const needed = Object.keys(packages).filter((path) => path !== "" && !packages[path]?.dev);
  for (const path of ["package.json", "dist/bin", "dist/harness", "dist/suites", "fixtures", "harness", ...needed]) {
    root.add(packagePath(path), { at: join(HOME, path) });
  }
  root.add(packagePath("docker/job/shard.sh"), { at: join(HOME, "shard.sh") });
}

/** A program in the cache keeps its path, since it may have that compiled in. */
function addCached(root: Root, path: string): void {
  if (!path.startsWith(entriesFolder())) return;
  const [attempt = ""] = path.slice(entriesFolder().length + 1).split("/");
  root.add(join(entriesFolder(), attempt)).add(join(entriesFolder(), `${attempt.replace(/@.*/, "")}.json`));
}

/** Installs whatever is missing. */
export async function jobContents(progress: Progress): Promise<Root> {
  const root = await postgresContents(progress);
  addPackage(root);
  for (const program of [POSTGRES, TOXIPROXY]) addCached(root, (await program.install(progress)).home ?? "");
  for (const { program, nativeClient } of BROKERS) {
    const installed = await program.install(progress);
    const cached = installed.classPath ?? installed.home;
    if (cached) addCached(root, cached);
    else {
      for (const name of Object.keys(program.image.executables)) {
        root.add(installed.executable(name), { at: `/usr/local/bin/${name}` });
      }
    }
    if (nativeClient) addCached(root, await nativeClient.install(progress));
  }
  return root.addCommand("node", process.execPath).addLibraries();
}

export async function buildJobImage(docker: Dockerode, progress: Progress): Promise<void> {
  await buildImages(docker, progress, imageRecipes([]));
  const root = await jobContents(progress);
  const dockerfile = readFileSync(packagePath("docker/job/job.Dockerfile"), "utf8");
  const buildargs = { BASE: builtImage("java"), CACHE: cacheFolder() };
  await progress(`Building ${JOB_IMAGE}`, () =>
    build(docker, dockerfile, root, { t: JOB_IMAGE, buildargs, networkmode: "none", forcerm: true }),
  );
}
