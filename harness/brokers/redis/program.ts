import { printedVersion } from "../../runtime/install/locate.js";
import { fromPackages, type Tool } from "../../runtime/install/tool.js";
import { isAtLeast } from "../../runtime/install/versions.js";
import type { ImageLayout, Program } from "../../runtime/program.js";
import { releaseNumber } from "../../settings/kinds.js";
import { UsageError } from "../../support/errors.js";

/** Either maker's server, from its package of the same name. */
function serverProgram(
  tool: Omit<Tool, "version" | "executables">,
  image: Pick<ImageLayout, "repository" | "version">,
): Program {
  const { name, title, minimum } = tool;
  const executable = `${name}-server`;
  const server: Tool = { ...tool, executables: [executable], version: printedVersion("--version", / v=([\d.]+)/) };
  return {
    ...fromPackages(server),
    inVersion(version) {
      if (!releaseNumber.read(version) || !isAtLeast(`${version}.0`, minimum)) {
        throw new UsageError(
          `${JSON.stringify(version)} is not a ${title} version from ${minimum} on, such as ${image.version}.`,
        );
      }
      return fromPackages({
        ...server,
        name: `${name}-${version}`,
        pinned: version,
        conda: `${executable}=${version}`,
      });
    },
    fullDiskMessage: /Short write while writing/,
    image: { ...image, user: name, executables: { [executable]: executable }, hasShell: true },
  };
}

/** The first and the last release line that are known to run. */
export const OLDEST_REDIS = "7.0";
export const NEWEST_REDIS = "8.8";

export const REDIS = serverProgram(
  {
    name: "redis",
    title: "Redis",
    minimum: OLDEST_REDIS,
    conda: "redis-server>=7",
    debian: () => ["redis-server", "redis-tools"],
  },
  // redis/docker-library-redis: Debian, and before version 8 a volume at /data.
  { repository: "redis", version: "8.8.0" },
);

/** conda-forge has no older one. */
export const VALKEY_LINES = ["9.0", "9.1"] as const;

export const VALKEY = serverProgram(
  {
    name: "valkey",
    title: "Valkey",
    minimum: "7.2",
    conda: "valkey-server",
    debian: () => ["valkey-server", "valkey-tools"],
  },
  // valkey-io/valkey-container: Debian, with the user valkey.
  { repository: "valkey/valkey", version: "9.1" },
);
