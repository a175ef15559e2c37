import http from "node:http";
import { Command, CommanderError } from "commander";
import { PROJECT_COMMANDS } from "../project/messages.js";
import { EXIT_CODES } from "../runner/result.js";
import { messageOf, UsageError } from "../support/errors.js";
import { packageVersion } from "../support/package.js";
import { printable } from "../support/words.js";
import { print } from "./console.js";
import { withProjectFlags, type LiveOptions } from "./options.js";
import type { Suites } from "./run.js";

type LoadSuites = () => Promise<Suites>;
type LoadCommand = (suites: LoadSuites) => Promise<Command>;

/** Loaded on demand: all of them together take most of a second. */
const COMMANDS: Record<string, LoadCommand> = {
  run: async (suites) => (await import("./run.js")).runCommand(await suites()),
  list: async (suites) => (await import("./list.js")).listCommand(await suites()),
  check: async () => (await import("./check.js")).checkCommand(),
  report: async () => (await import("./report.js")).reportCommand(),
  validate: async () => (await import("./validate.js")).validateCommand(),
  verify: async () => (await import("./verify.js")).verifyCommand(),
  clients: async () => (await import("./clients.js")).clientsCommand(),
  chaos: async () => (await import("./chaos.js")).chaosCommand(),
  replay: async () => (await import("./replay.js")).replayCommand(),
  shrink: async () => (await import("./shrink.js")).shrinkCommand(),
  init: async () => (await import("./init.js")).initCommand(),
  doctor: async () => (await import("./doctor.js")).doctorCommand(),
  clean: async () => (await import("./clean.js")).cleanCommand(),
};

/** A line break in a message may come from a file's name, so what follows one never starts a line. */
const complain = (message: string, lineBreak = "\n| "): void =>
  print(message.trimEnd().split("\n").map(printable).join(lineBreak), process.stderr);

/** Exit code 1 means that a case failed, so no error of ours may end with it. */
function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_CODES.usage;
  const isUsage = error instanceof UsageError;
  complain(`brokerproof: ${messageOf(error)}`, isUsage ? undefined : " | ");
  return isUsage ? EXIT_CODES.usage : EXIT_CODES.inconclusive;
}

/** The run goes on and writes its report, but a result that nobody got is no success. */
function watchOutput(): void {
  // Node ignores this signal, but the exit hooks of our libraries would die of it unless someone else listens.
  process.on("SIGXFSZ", () => undefined);
  process.stderr.on("error", () => undefined);
  process.stdout.on("error", () => undefined);
  process.stdout.once("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has left, and wants no word on it.
    if (error.code !== "EPIPE") complain(`brokerproof: Can't write to standard output: ${error.message}`);
    process.on("exit", (code) => (process.exitCode = code || EXIT_CODES.inconclusive));
  });
}

function withOurErrors(command: Command): Command {
  // A command may have its own, which masks secrets.
  const own = { ...command.configureOutput() };
  return command
    .exitOverride()
    .configureOutput({ outputError: (message) => own.outputError?.(withHint(command, message), complain) });
}

function withHint({ options }: Command, message: string): string {
  const flags = options.flatMap(({ long }) => (long?.endsWith("-version") ? long : []));
  if (flags.length === 0 || !/unknown option '--version\b/.test(message)) return message;
  return `${message.trimEnd()}\nA server's version goes after one of: ${flags.join(", ")}`;
}

/** `-h HOST` is meant for some other program, and help would exit 0 with nothing tested. */
function refuseHelpWithValue(words: readonly string[]): void {
  const own = words.slice(0, words.includes("--") ? words.indexOf("--") : undefined);
  if (own.some((word, at) => word === "-h" && own[at + 1]?.startsWith("-") === false)) {
    throw new UsageError("-h asks for help, and takes no value. A command of your own goes after --");
  }
}

const readsProject = (name: string): boolean => PROJECT_COMMANDS.some((own) => own === name);

/** The function that runs a command, with its options as `keys`. */
type Caller = { keys: unknown } & Required<Pick<LiveOptions, "reply">>;

export async function main(args: readonly string[], suites: LoadSuites, caller?: Caller): Promise<void> {
  watchOutput();
  // Only a container engine on this machine is dialled through it, and Node may have given it the environment's proxy.
  http.globalAgent = new http.Agent({ keepAlive: true });

  const program = withOurErrors(new Command("brokerproof"))
    .description("Breaks real Kafka, Pulsar and Redis Streams clusters and follows every event to its Postgres row.")
    .version(packageVersion("brokerproof"))
    // Or `validate FILE --version 4.3.1` would print our own version and exit 0.
    .enablePositionalOptions();
  const build = async (load: LoadCommand): Promise<Command> => {
    const command = withOurErrors(await load(suites));
    return readsProject(command.name()) ? withProjectFlags(command) : command;
  };
  const [first = "", ...rest] = args.length > 0 ? args : ["run", "--quick"];
  const named = Object.entries(COMMANDS).find(([name]) => name === first);
  for (const [, load] of named ? [named] : Object.entries(COMMANDS)) program.addCommand(await build(load));
  try {
    refuseHelpWithValue(rest);
    const { words, fromProject } =
      named && readsProject(first)
        ? await (await import("./project.js")).withProjectOptions(await build(named[1]), rest, caller?.keys)
        : { words: rest };
    if (fromProject) print([`${fromProject.title}:`, ...fromProject.lines].map(printable).join("\n  "), process.stderr);
    program.commands[0]?.setOptionValue("fromProject", fromProject).setOptionValue("reply", caller?.reply);
    await program.parseAsync([first, ...words], { from: "user" });
  } catch (error) {
    caller?.reply({ error: messageOf(error) });
    process.exitCode = report(error);
  }
}
