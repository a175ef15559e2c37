import { existsSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { UsageError } from "../../support/errors.js";
import { packagePath } from "../../support/package.js";
import { silently, type Progress } from "../../support/progress.js";
import type { Installed } from "../program.js";
import { ensureEntry, type CacheEntry } from "./entry.js";
import { JAVA, javaHomeOf } from "./java.js";
import { printedVersion } from "./locate.js";
import { run, start, type Env } from "./run.js";
import { fromPackages } from "./tool.js";

const COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies";
const CERTIFICATE_BUNDLE = "/etc/ssl/certs/ca-certificates.crt";

const mavenEnv = (jdk: Installed): Env => ({
  ...jdk.env,
  JAVA_HOME: javaHomeOf(jdk.executable("java")),
  // Java takes the home folder from the password file, where a service account has none.
  JAVA_TOOL_OPTIONS: `-Duser.home="${homedir()}" ${process.env.JAVA_TOOL_OPTIONS ?? ""}`,
});

export const MAVEN = fromPackages({
  name: "maven",
  title: "Maven",
  minimum: "3.6.3",
  executables: ["mvn"],
  folders: ["usr/share/maven/bin"],
  homeVariable: "MAVEN_HOME",
  async version(mvn) {
    // It needs a JDK even to print its version, and looking must not install one.
    if ((await JAVA.inspect()).state !== "installed") return undefined;
    return printedVersion("--version", /Apache Maven ([\d.]+)/)(mvn, mavenEnv(await JAVA.install(silently)));
  },
  debian: () => ["maven", "libmaven3-core-java"],
});

export interface Jars {
  entryName: string;
  title: string;
  pom: string;
  /** The pom's `broker.version`. */
  version: string;
  /** Its other properties. */
  properties?: Record<string, string>;
}

export const classPathIn = ({ folder }: CacheEntry): string => join(folder, "jars", "*");

export async function downloadJars(jars: Jars, progress: Progress): Promise<CacheEntry> {
  const { entryName, title, pom, version } = jars;
  const jdk = await JAVA.install(progress);
  const maven = await MAVEN.install(progress);
  const build = async (folder: string) => {
    await copyFile(pom, join(folder, "pom.xml"));
    const args = ["--batch-mode", "--quiet", "--strict-checksums", "--update-snapshots", COPY_DEPENDENCIES];
    const properties = Object.entries({
      ...jars.properties,
      "broker.version": version,
      includeScope: "runtime",
      outputDirectory: "jars",
    }).map(([name, value]) => `-D${name}=${value}`);
    const env = { ...mavenEnv(jdk), ...(await trustMachinesCertificates(jdk, folder)) };
    const { failed, all } = await start(maven.executable("mvn"), [...args, ...properties], { cwd: folder, env });
    if (failed) throw mavenFailure(`${title} ${version}`, all);
    return "Maven";
  };
  return ensureEntry({ name: entryName, title: `Downloading ${title} ${version}`, build }, progress);
}

/** A JDK in the cache trusts nobody: Debian's install scripts, which we don't run, would give it its certificates. */
async function trustMachinesCertificates(jdk: Installed, folder: string): Promise<Env> {
  const bundle = [process.env.SSL_CERT_FILE, CERTIFICATE_BUNDLE].find((path) => path && existsSync(path));
  if (jdk.home === undefined || !bundle) return {};
  const converter = packagePath("fixtures", "maven", "TrustStore.java");
  await run(jdk.executable("java"), [converter, bundle, "trusted.jks"], { cwd: folder, env: jdk.env });
  // The user's own options come last, and so win.
  return { MAVEN_OPTS: `-Djavax.net.ssl.trustStore=trusted.jks ${process.env.MAVEN_OPTS ?? ""}` };
}

/** Maven names the cause first, and ends on advice about its own flags. */
function mavenFailure(title: string, output: string): Error {
  const cause = stripVTControlCharacters(output)
    .replace(/^Picked up JAVA_TOOL_OPTIONS.*/gm, "")
    .trim()
    .replace(/ -> \[Help[^]*/, "")
    .slice(0, 1200);
  return new UsageError(
    `Maven could not get ${title}. Check the version, the network and ~/.m2/settings.xml.\n${cause}`,
  );
}
