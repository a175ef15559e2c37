// For tests that install the package as a user would.
import { execa } from "execa";
import { join } from "node:path";
import { packagePath, packageVersion } from "../harness/support/package.js";

export const npmAsUser = {
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_fund: "false",
  // `npm test --silent` would hand down its silence, and hide why an install failed.
  npm_config_loglevel: "error",
};

/** Runs `npm pack` in a fresh clone, and returns the path of the tarball in `folder`. */
export async function packLastCommit(folder: string): Promise<string> {
  const clone = join(folder, "clone");
  await execa`git clone --quiet ${packagePath()} ${clone}`;
  await execa({ cwd: clone, env: npmAsUser })`npm pack --pack-destination ${folder}`;
  return join(folder, `brokerproof-${packageVersion("brokerproof")}.tgz`);
}
