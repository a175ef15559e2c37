import { relative, resolve, sep } from "node:path";
import { someOf } from "../support/words.js";
import { CLIENT_TO_CHOOSE, serviceBrokerOf } from "./config-text.js";
import type { ProjectManifest } from "./manifest.js";
import type { Survey } from "./survey.js";
import { commandIn, vendoredTarball } from "./workflow.js";

const WHAT_IT_DOES: Record<string, string> = {
  validate: "tests your broker config; with --explain it only shows what it read",
  verify: "tests your service, which must take its addresses from BROKER_URL, TOPIC, GROUP and DATABASE_URL",
  chaos: "injects random faults for ten minutes",
};

export function findingsOf(survey: Survey): string[] {
  const { brokerFiles, clientsOf, command, schemas } = survey;
  const found = (what: string, names: readonly string[] = []) => `${what}: ${someOf(names) || "none"}`;
  return [
    found("Broker config", brokerFiles?.files),
    ...(brokerFiles?.others.length ? [found("Other configs, left out", brokerFiles.others)] : []),
    found("Client libraries for", clientsOf),
    found("Start command", command && [command.join(" ")]),
    found("Schema", schemas),
  ];
}

/** What the file that was written still lacks. */
export function gapsOf(survey: Survey, path: string): string[] {
  const { brokerFiles, command } = survey;
  const keys = brokerFiles?.gaps.map(({ flag }) => /--\S+ [^\s,]+/.exec(flag)?.[0] ?? flag) ?? [];
  const { others = [], rivalClients = [] } = brokerFiles ?? {};
  const leftOut = others.filter((other) => !rivalClients.includes(other));
  return [
    ...(rivalClients.length > 0
      ? [`Replace ${CLIENT_TO_CHOOSE} in ${path} with one application's files, of: ${someOf(rivalClients)}`]
      : []),
    ...(leftOut.length > 0
      ? [`Add to "files" in ${path} any of these that is for the same cluster, or it is not tested: ${someOf(leftOut)}`]
      : []),
    ...(brokerFiles?.hasProducer === false
      ? [
          `No file configures a producer, so a default one is tested, which may be safer than yours. ` +
            `Describe yours in ${path}, with "client" and "set".`,
        ]
      : []),
    ...(brokerFiles ? [] : [`To test a broker config, fill in "validate" in ${path}.`]),
    ...(keys.length > 0 ? [`Fill in "deployment" in ${path}. It stands for: ${keys.join(" ")}`] : []),
    ...(command && serviceBrokerOf(survey) ? [] : [`To test your service, fill in "verify" in ${path}.`]),
  ];
}

export const commandsToRun = (commands: readonly string[], manifest?: ProjectManifest): string[] =>
  commands.map((command) => `Run \`${commandIn(manifest)} ${command}\`. It ${WHAT_IT_DOES[command] ?? ""}.`);

/** CI has only what is in the repository at `root`. */
export function supplyOf(root: string, manifest?: ProjectManifest): string[] {
  const tarball = vendoredTarball();
  const pack = `CI needs a copy of brokerproof, which is not on npm's registry. Commit its tarball as ${tarball}`;
  if (!manifest?.source) return [`${pack}. \`npm install --global ./${tarball}\` installs it here too.`];
  const path = /^(?:file|link):(.*)/s.exec(manifest.source)?.[1];
  if (path === undefined) return [];
  if (relative(root, resolve(path)).split(sep)[0] !== "..") return [`Commit ${path}, since CI installs it.`];
  return [`${pack}, and run \`${manifest.manager.name} add -D ./${tarball}\`.`];
}
