import { join } from "node:path";
import { KAFKA } from "../../harness/brokers/kafka/program.js";
import { installFromConda } from "../../harness/runtime/install/conda.js";
import { unpackFromDebian } from "../../harness/runtime/install/debian.js";
import { ensureEntry } from "../../harness/runtime/install/entry.js";
import { JAVA } from "../../harness/runtime/install/java.js";
import { run } from "../../harness/runtime/install/run.js";
import type { Progress } from "../../harness/support/progress.js";
import { IMAGE_TOOLS, javaContents, type ImageRecipe } from "./contents.js";
import { Root } from "./root.js";

const JDK = "conda/lib/jvm";
const JRE = "jre";
const JRE_MODULES = "java.se,jdk.crypto.ec,jdk.management,jdk.management.agent,jdk.net,jdk.unsupported,jdk.zipfs";
/** Debian's BusyBox is built without these. Alpine's has them, but `locale`, which only Postgres's Debian needs. */
const NOT_IN_BUSYBOX = ["cksum", "locale"];

/** Gives the folder that holds BusyBox, a JDK 21, and a JRE made of that. */
export async function installMakersTraits(progress: Progress): Promise<string> {
  const build = async (folder: string): Promise<string> => {
    await unpackFromDebian(join(folder, "debian"), () => ["busybox"]);
    await installFromConda(join(folder, "conda"), ["openjdk=21"], ["--no-deps"]);
    await run(join(folder, JDK, "bin/jlink"), ["--add-modules", JRE_MODULES, "--output", JRE], { cwd: folder });
    return "conda-forge and Debian's packages";
  };
  return (await ensureEntry({ name: "makers-traits", title: "Installing Java 21 and BusyBox", build }, progress))
    .folder;
}

async function busyBox(progress: Progress): Promise<Root> {
  const root = new Root().add("/etc/ld.so.cache").add("/usr/lib/locale/C.utf8");
  root.add(join(await installMakersTraits(progress), "debian/bin/busybox"), { at: "/bin/busybox" });
  for (const tool of IMAGE_TOOLS) {
    if (NOT_IN_BUSYBOX.includes(tool)) root.add(`/usr/bin/${tool}`, { at: `/bin/${tool}` });
    else root.addLink(`/bin/${tool}`, "busybox");
  }
  return root.addLibraries();
}

const javaIn = (home: string) => async (progress: Progress) =>
  javaContents(join(await installMakersTraits(progress), home, "bin/java"));

/** The same images with what sets the makers' apart: BusyBox for a shell and tools, Java 21, and no compiler for Kafka. */
export const likeMakers = (recipes: readonly ImageRecipe[]): ImageRecipe[] =>
  recipes.flatMap((recipe) => {
    if (recipe.name === "base") return { ...recipe, contents: busyBox };
    if (recipe.dockerfile === KAFKA.name) return { ...recipe, base: JRE };
    if (recipe.name !== JAVA.name) return recipe;
    return [
      { ...recipe, contents: javaIn(JDK) },
      { ...recipe, name: JRE, dockerfile: JAVA.name, contents: javaIn(JRE) },
    ];
  });
