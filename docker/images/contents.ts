import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { BROKERS } from "../../harness/brokers/index.js";
import type { Case } from "../../harness/runner/case.js";
import { needsOf } from "../../harness/runner/needs.js";
import { builtName } from "../../harness/runtime/docker/images.js";
import { JAVA } from "../../harness/runtime/install/java.js";
import { NODE_JS } from "../../harness/runtime/install/node-js.js";
import { POSTGRES } from "../../harness/runtime/install/postgres.js";
import { onPath } from "../../harness/runtime/install/run.js";
import { TOXIPROXY } from "../../harness/runtime/install/toxiproxy.js";
import { inVersion, type Installed, type Program } from "../../harness/runtime/program.js";
import type { Progress } from "../../harness/support/progress.js";
import { Root } from "./root.js";

export interface ImageRecipe {
  name: string;
  /** The name of its Dockerfile, if that is another image's. */
  dockerfile?: string;
  base?: string;
  contents(progress: Progress): Promise<Root>;
}

export const IMAGE_TOOLS = "sh chmod cksum cp dd find id locale ls mkdir od rm sort tail tr wc".split(" ");
const UNUSED_IN_JAVA = /\/(jmods|include|man|demo|docs|src\.zip|libawt_xawt\.so|libjawt\.so|libsplashscreen\.so)$/;
/** The native libraries inside jars, such as RocksDB's and Netty's, load these, and ldd can't see that. */
const NEEDED_BY_JARS = ["libdl.so.2", "libgcc_s.so.1", "libm.so.6", "libpthread.so.0", "librt.so.1", "libstdc++.so.6"];
/** Postgres does without its JIT, which would bring in all of LLVM. */
const UNUSED_IN_POSTGRES = /\/(bitcode|llvmjit[^/]*|pgxs|man)$/;

const rootFor = ({ env }: Installed): Root => new Root(env.LD_LIBRARY_PATH);

function base(): Promise<Root> {
  const root = new Root().add("/etc/ld.so.cache").add("/usr/lib/locale/C.utf8");
  for (const tool of IMAGE_TOOLS) root.add(onPath(tool) ?? `/bin/${tool}`, { at: `/bin/${tool}` });
  return root.addLibraries();
}

export async function javaContents(java: string, root = new Root()): Promise<Root> {
  const launcher = realpathSync(java);
  const home = join(launcher, "../..");
  root.add(home, { skip: UNUSED_IN_JAVA }).addCommand("java", launcher);
  return (await root.addLibraries()).addSystemLibraries(NEEDED_BY_JARS);
}

async function java(progress: Progress): Promise<Root> {
  const installed = await JAVA.install(progress);
  return javaContents(installed.executable("java"), rootFor(installed));
}

export const installAsPinned = (program: Program, progress: Progress): Promise<Installed> =>
  inVersion(program, program.pinned).install(progress);

async function jarsOf(program: Program, progress: Progress): Promise<Root> {
  const { classPath = "" } = await installAsPinned(program, progress);
  return new Root().add(dirname(classPath), { at: program.image.jars });
}

async function executablesOf(program: Program, progress: Progress): Promise<Root> {
  const installed = await installAsPinned(program, progress);
  const root = rootFor(installed);
  for (const name of Object.keys(program.image.executables)) root.addCommand(name, installed.executable(name));
  return root.addLibraries();
}

const brokerRecipe = (program: Program): ImageRecipe => ({
  name: builtName(program),
  dockerfile: program.name,
  base: program.image.jars ? JAVA.name : "base",
  contents: (progress) => (program.image.jars ? jarsOf : executablesOf)(program, progress),
});

/** The other versions that these cases' upgrades need. */
export const pinnedIn = (cases: readonly Pick<Case, "cluster">[]): Program[] => [
  ...new Set(cases.flatMap((definition) => needsOf(definition).programs).filter(({ pinned }) => pinned)),
];

export async function postgresContents(progress: Progress): Promise<Root> {
  const installed = await POSTGRES.install(progress);
  const initdb = installed.executable("initdb");
  const prefix = join(realpathSync(initdb), "../..");
  const root = rootFor(installed).addCommand("initdb", initdb).addCommand("postgres", installed.executable("postgres"));
  // Fedora and Arch spread it over /usr. Elsewhere it has a prefix of its own, with Debian's data files beside that.
  const parts =
    prefix === "/usr"
      ? ["lib64/pgsql", "share/pgsql", "lib/postgresql", "share/postgresql"]
      : ["lib", "share", "../../../share/postgresql"];
  for (const part of parts) root.add(join(prefix, part), { skip: UNUSED_IN_POSTGRES });
  return root.add("/usr/share/zoneinfo", { skip: /\/(posix|right)$/ }).addLibraries();
}

async function toxiproxy(progress: Progress): Promise<Root> {
  const installed = await TOXIPROXY.install(progress);
  return new Root().add(installed.executable("toxiproxy-server"), { at: "/toxiproxy" });
}

/** Each image after its base. */
export const imageRecipes = (pinned: readonly Program[]): ImageRecipe[] => [
  { name: "base", contents: base },
  { name: JAVA.name, base: "base", contents: java },
  ...BROKERS.map(({ program }) => brokerRecipe(program)),
  { name: POSTGRES.name, base: "base", contents: postgresContents },
  { name: NODE_JS.name, base: "base", contents: (progress) => executablesOf(NODE_JS, progress) },
  { name: TOXIPROXY.name, contents: toxiproxy },
  ...pinned.map(brokerRecipe),
];
