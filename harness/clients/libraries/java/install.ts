import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { ensureEntry, findEntry, fingerprint } from "../../../runtime/install/entry.js";
import { JAVA } from "../../../runtime/install/java.js";
import { classPathIn, downloadJars, MAVEN } from "../../../runtime/install/maven.js";
import { oncePerCache } from "../../../runtime/install/once.js";
import { run } from "../../../runtime/install/run.js";
import type { Installable } from "../../../runtime/program.js";
import { messageOf, UsageError } from "../../../support/errors.js";
import { packagePath } from "../../../support/package.js";
import type { DriverProgram } from "../../protocol.js";
import { javaDriverSource } from "../../tool-driver.js";
import type { Library } from "../library.js";
import { oncePerVersion } from "../per-version.js";

interface MavenLibrary {
  group: string;
  artifact: string;
  /** The pinned one. */
  version: string;
  /** Its driver's class. */
  main: string;
}

const SMALL_JVM = [
  "-Xmx256m",
  // Loading the classes would otherwise set off several full collections.
  "-XX:MetaspaceSize=128m",
  "-XX:+UseSerialGC",
  "-XX:TieredStopAtLevel=1",
  "-XX:-UsePerfData",
  "-XX:+ExitOnOutOfMemoryError",
  // The JVM's own warnings would go to standard output.
  "-Xlog:disable",
  "-Xlog:all=warning:stderr",
  "-Djava.net.preferIPv4Stack=true",
  "-Dorg.slf4j.simpleLogger.showDateTime=true",
  "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
];

/** This is the drivers' lint. Another version of a library may deprecate what they call, so it gets none. */
const LINT = ["-Xlint:all", "-Werror"];

function compiledDriver(library: MavenLibrary, version: string): Installable<DriverProgram> {
  const { group, artifact, main } = library;
  const pom = packagePath("fixtures", "maven", "driver.xml");
  const file = `${main}.java`;
  const source = javaDriverSource(file)[file] as string;
  const entryName = `${artifact}-${version}-${fingerprint(readFileSync(pom, "utf8"))}`;
  const properties = { "library.group": group, "library.artifact": artifact };
  const title = `${artifact} ${version}`;
  return {
    name: artifact,
    title,
    runsOn: JAVA,
    installedWith: MAVEN,
    install: oncePerCache(async (progress) => {
      const jdk = await JAVA.install(progress);
      const jars = classPathIn(
        findEntry(entryName) ??
          (await downloadJars({ entryName, title: artifact, pom, version, properties }, progress)),
      );
      async function build(folder: string): Promise<string> {
        await writeFile(join(folder, file), source);
        const args = ["--release", "17", "-proc:none", ...(version === library.version ? LINT : []), "-cp", jars, file];
        await run(jdk.executable("javac"), args, { cwd: folder, env: jdk.env }).catch((error: unknown) => {
          throw new UsageError(`The driver doesn't compile against ${title}. ${messageOf(error)}`);
        });
        return "javac";
      }
      const name = `${entryName}-driver-${fingerprint(source)}`;
      const { folder } = await ensureEntry({ name, title: `Compiling the driver of ${title}`, build }, progress);
      return { command: [jdk.executable("java"), ...SMALL_JVM, "-cp", folder + delimiter + jars, main], env: jdk.env };
    }),
    async inspect() {
      const jars = findEntry(entryName);
      for (const tool of jars ? [JAVA] : [JAVA, MAVEN]) {
        const found = await tool.inspect();
        if (found.state === "missing") return found;
      }
      return jars
        ? { state: "installed", version, source: jars.source, path: classPathIn(jars) }
        : { state: "installable", how: `${version}, through Maven` };
    },
  };
}

/** A library's jars from Maven, and its driver compiled against them. */
export const javaLibrary = (library: MavenLibrary): Pick<Library, "name" | "packageName" | "version" | "driver"> => ({
  name: "java",
  packageName: `${library.group}:${library.artifact}`,
  version: library.version,
  driver: oncePerVersion((version) => compiledDriver(library, version)),
});
