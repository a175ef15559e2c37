import { InvalidArgumentError, type Command } from "commander";
import { BROKERS } from "../brokers/index.js";
import type { Program } from "../runtime/program.js";
import { releaseNumber } from "../settings/kinds.js";
import { positiveInteger } from "./options.js";

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** A variable's value may be a secret, so it is left for the user to fill in. */
export const withoutValue = (assignment: string): string => assignment.replace(/=.*/s, "=VALUE");

function parseVersion(text: string): string {
  if (!releaseNumber.read(text)) throw new InvalidArgumentError(`Give ${releaseNumber.expects}.`);
  return text;
}

const SERVERS = BROKERS.flatMap(({ program, fork }) => [program, ...(fork ? [fork.program] : [])]);

/** The flags that say how config files are read, by their names among the options. */
export const CONFIG_FLAGS = {
  cluster: "--cluster",
  client: "--client",
  nodes: "--nodes",
  set: "--set",
  var: "--var",
  profile: "--profile",
  accept: "--accept",
  traffic: "--traffic",
  ...Object.fromEntries(SERVERS.map(({ name }) => [`${name}Version`, `--${name}-version`])),
};

export function withConfigFlags(command: Command): Command {
  command
    .option("--client <name[@version]>", "the client library that sends, as `clients` names it")
    .option("--nodes <n>", "how many nodes store data: brokers, bookies or Redis servers", positiveInteger)
    .option("--set <key=value>", "supply or change a setting; may be repeated", collect)
    .option("--var <name=value>", "a Compose, Terraform or Spring variable; may be repeated", collect)
    .option("--profile <name>", "an active Spring profile; may be repeated", collect)
    .option("--cluster <name>", "one of several clusters in the files")
    .option("--traffic <rate>", "what the busiest partition receives, such as 2MB/s, under a size limit")
    .option("--accept <name>", "a fault or a setting whose risk you take; may be repeated", collect);
  return withVersionFlags(command, SERVERS, "the files'");
}

export function withVersionFlags(command: Command, programs: readonly Program[], usual: string): Command {
  for (const { name, title } of programs) {
    command.option(`--${name}-version <version>`, `the ${title} to run (default: ${usual})`, parseVersion);
  }
  return command;
}
