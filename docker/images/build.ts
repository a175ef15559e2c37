import type Dockerode from "dockerode";
import { execa } from "execa";
import { createHash } from "node:crypto";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { reserveFolder } from "../../harness/runtime/cleanup/ledger.js";
import { unlessGone } from "../../harness/runtime/docker/engine.js";
import { builtImage } from "../../harness/runtime/docker/images.js";
import { packagePath } from "../../harness/support/package.js";
import type { Progress } from "../../harness/support/progress.js";
import type { ImageRecipe } from "./contents.js";
import type { Root } from "./root.js";

const CONTENTS_LABEL = "brokerproof.contents";

export async function build(docker: Dockerode, dockerfile: string, root: Root, options: Dockerode.ImageBuildOptions) {
  const context = reserveFolder("image");
  // If the engine refuses the build, nothing reads the rest of the archive.
  const ended = new AbortController();
  try {
    await root.writeTo(join(context.path, "root"));
    await writeFile(join(context.path, "Dockerfile"), dockerfile);
    const tar = execa("tar", ["-c", "-C", context.path, "."], {
      buffer: { stdout: false },
      cancelSignal: ended.signal,
    });
    const [steps] = await Promise.all([docker.buildImage(tar.stdout, options), tar]);
    const messages = await new Promise<{ error?: string; stream?: string }[]>((resolve, reject) => {
      docker.modem.followProgress(steps, (error, all) => (error ? reject(error) : resolve(all)));
    });
    const failure = messages.find(({ error }) => error)?.error;
    const lastLines = messages.slice(-6).map(({ stream = "" }) => stream);
    if (failure) throw new Error(`Could not build ${options.t}: ${failure}\n${lastLines.join("")}`);
  } finally {
    ended.abort();
    await rm(context.path, { recursive: true, force: true });
    context.release();
  }
}

/** Builds the images whose Dockerfile, files or base have changed, from the installed programs and with no registry. */
export async function buildImages(
  docker: Dockerode,
  progress: Progress,
  recipes: readonly ImageRecipe[],
): Promise<void> {
  const inspect = (name: string) =>
    docker
      .getImage(builtImage(name))
      .inspect()
      .catch(() => undefined);
  const replaced: string[] = [];
  for (const recipe of recipes) {
    const { name } = recipe;
    const dockerfile = await readFile(
      packagePath("docker", "images", `${recipe.dockerfile ?? name}.Dockerfile`),
      "utf8",
    );
    const root = await recipe.contents(progress);
    const baseId = (recipe.base && (await inspect(recipe.base))?.Id) ?? "";
    const contents = createHash("sha256")
      .update(dockerfile + root.describe() + baseId)
      .digest("hex");
    const old = await inspect(name);
    if (old?.Config.Labels[CONTENTS_LABEL] === contents) continue;

    await progress(`Building ${builtImage(name)}`, () =>
      build(docker, dockerfile, root, {
        t: builtImage(name),
        buildargs: { BASE: baseId, LIBRARIES: root.libraryPath },
        labels: { [CONTENTS_LABEL]: contents },
        networkmode: "none",
        forcerm: true,
      }),
    );
    if (old) replaced.unshift(old.Id);
  }
  // Only those that have lost their last name: the user may have given one another.
  for (const id of replaced) {
    const old = docker.getImage(id);
    await unlessGone(old.inspect().then(({ RepoTags }) => RepoTags.length > 0 || old.remove()));
  }
}
