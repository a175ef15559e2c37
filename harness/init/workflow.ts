import { posix } from "node:path";
import { stringify } from "yaml";
import { INSTALLED_COMMAND, packageVersion } from "../support/package.js";
import type { ProjectManifest } from "./manifest.js";

const NIGHTLY = "chaos";
const RUN_FOLDER = "brokerproof-runs";

/** Where the workflow looks for brokerproof, if no package.json installs it. */
export const vendoredTarball = (): string => `vendor/brokerproof-${packageVersion("brokerproof")}.tgz`;

/** How the project calls brokerproof. None of these can fetch a package by that name. */
export function commandIn(manifest?: ProjectManifest): string {
  if (!manifest?.source) return "brokerproof";
  return manifest.manager.name === "npm" ? INSTALLED_COMMAND : `${manifest.manager.name} exec brokerproof`;
}

function jobFor(command: string, folder: string, manifest?: ProjectManifest) {
  const runsService = command === "verify";
  const runs = [
    manifest && (manifest.source !== undefined || runsService) && manifest.manager.install,
    !manifest?.source && `npm install --global ./${vendoredTarball()}`,
    runsService && manifest?.scripts.build && `${manifest.manager.name} run build`,
    `${commandIn(manifest)} ${command}`,
  ];
  return {
    if: `github.event_name != '${command === NIGHTLY ? "pull_request" : "schedule"}'`,
    "runs-on": "ubuntu-latest",
    "timeout-minutes": 60,
    steps: [
      { uses: "actions/checkout@v4", with: { "persist-credentials": false } },
      { uses: "actions/setup-node@v4", with: { "node-version": 22 } },
      ...runs.flatMap((run) => (run ? { run } : [])),
      {
        // A job that reaches its time-out is cancelled, and has not failed.
        if: "failure() || cancelled()",
        uses: "actions/upload-artifact@v4",
        with: { name: `brokerproof-${command}`, path: posix.join(folder, RUN_FOLDER) },
      },
    ],
  };
}

/** A GitHub Actions workflow with a job for each command. `folder` is the project's, from the repository's root. */
export function workflowText(commands: readonly string[], folder: string, manifest?: ProjectManifest): string {
  const workflow = {
    name: folder ? `brokerproof (${folder})` : "brokerproof",
    on: {
      ...(commands.some((command) => command !== NIGHTLY) && { pull_request: {} }),
      ...(commands.includes(NIGHTLY) && { schedule: [{ cron: "23 3 * * *" }] }),
      workflow_dispatch: {},
    },
    permissions: { contents: "read" },
    ...(folder && { defaults: { run: { "working-directory": folder } } }),
    jobs: Object.fromEntries(commands.map((command) => [command, jobFor(command, folder, manifest)])),
  };
  return stringify(workflow, { lineWidth: 0 });
}
