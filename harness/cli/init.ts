import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { Command } from "commander";
import { configText } from "../init/config-text.js";
import { readManifest } from "../init/manifest.js";
import { commandsToRun, findingsOf, gapsOf, supplyOf } from "../init/next-steps.js";
import { surveyProject } from "../init/survey.js";
import { workflowText } from "../init/workflow.js";
import { PROJECT_COMMANDS } from "../project/messages.js";
import { messageOf, UsageError } from "../support/errors.js";
import { foldersUpTo } from "../support/folders.js";
import { printable } from "../support/words.js";
import { print } from "./console.js";
import { loadProjectFile, PROJECT_FILE, projectFileIn } from "./project-file.js";

const printList = (title: string, lines: readonly string[]): void =>
  print(`${[title, ...lines].map(printable).join("\n  ")}\n`);

function create(path: string, text: string): string {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: "wx" });
  } catch (error) {
    throw new UsageError(`Can't write ${path}: ${messageOf(error)}`);
  }
  return `Wrote ${path}`;
}

const kept = (path: string): string => `Left ${path} as it is`;

async function init(): Promise<void> {
  const manifest = readManifest();
  const existing = projectFileIn(".");
  const path = existing ?? PROJECT_FILE;
  const survey = existing ? undefined : await surveyProject(manifest);
  if (survey) printList("Found", findingsOf(survey));
  const files = [survey ? create(path, configText(survey, manifest?.source !== undefined)) : kept(path)];

  const sections = await loadProjectFile(path);
  const commands = PROJECT_COMMANDS.filter((command) => command in sections);
  const root = foldersUpTo([".git"]).at(-1) ?? ".";
  const folder = relative(root, ".");
  const name = ["brokerproof", ...(folder.match(/\w+/g) ?? [])].join("-");
  const workflow = relative(".", join(root, ".github", "workflows", `${name}.yml`));
  const steps = [...(survey ? gapsOf(survey, path) : []), ...commandsToRun(commands, manifest)];
  // A workflow with nothing to run would be a green check that tests nothing.
  if (commands.length === 0) steps.push(`Once ${path} has a section, run init again for the workflow.`);
  else {
    files.push(existsSync(workflow) ? kept(workflow) : create(workflow, workflowText(commands, folder, manifest)));
    steps.push(...supplyOf(root, manifest), "Add brokerproof-runs/ to .gitignore. Each run's report goes there.");
  }
  printList("Files", files);
  printList(
    "Next",
    steps.map((step, at) => `${at + 1}. ${step}`),
  );
}

export const initCommand = (): Command =>
  new Command("init")
    .description(`write a ${PROJECT_FILE} and a CI workflow from what this project has; it overwrites nothing`)
    .action(init);
