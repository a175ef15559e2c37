import { statSync } from "node:fs";
import { InvalidArgumentError, Option, type Command } from "commander";
import { BROKER_NAMES } from "../brokers/index.js";
import { UsageError } from "../support/errors.js";
import { masked } from "../support/masking.js";
import { readText } from "../support/text.js";
import { shellWord } from "../support/words.js";
import { GIVEN_VARIABLES } from "../verify/environment.js";
import { WRITES_TO } from "../verify/hidden-repeats.js";
import {
  defaultPayloads,
  filledIn,
  payloadsFromModule,
  payloadsFromTemplate,
  type Payloads,
} from "../verify/payloads.js";
import { isRisk, RISKS, type ServiceSpec } from "../verify/service-spec.js";
import { WINDOWS } from "../verify/windows/index.js";
import { projectFlagOfRerun, type LiveOptions } from "./options.js";
import { defaultExportOf } from "./user-module.js";

export interface VerifyOptions extends LiveOptions {
  broker: string;
  cwd?: string;
  effects?: string;
  schema?: string;
  payload?: string;
  topic?: string[];
  request?: string;
  ignore?: string[];
  ordered?: boolean;
  failOnStall?: boolean;
  deadLetterTable?: string;
  deadLetterTopic?: string;
  reach?: string[];
  window?: string[];
  accept?: string[];
  startTimeout: number;
  hold: number;
  patience: number;
}

const WINDOW_NAMES = WINDOWS.map(({ name }) => name);
const DEFAULT_SECONDS = { startTimeout: 20, hold: 7, patience: 45 };
const MOST_TOPICS = 4;
export const ANYWHERE = "all";

function seconds(text: string): number {
  const value = Number(/^(\d+(?:\.\d+)?)s?$/.exec(text)?.[1]);
  if (!(value >= 0.5 && value <= 300)) throw new InvalidArgumentError("Give seconds, from 0.5 to 300.");
  return value;
}

/** Takes a list with commas, or the option several times. */
const listOf =
  (isValid: (item: string) => boolean, hint: string) =>
  (text: string, earlier: string[] = []): string[] => {
    const items = text.split(",").map((item) => item.trim());
    if (!items.every(isValid)) throw new InvalidArgumentError(hint);
    return [...earlier, ...items];
  };

const isWindow = (name: string) => WINDOW_NAMES.includes(name);
const WINDOWS_ARE = `The windows are ${WINDOW_NAMES.join(", ")}.`;

function variable(name: string): string {
  if (/^[A-Z][A-Z\d_]*$/.test(name) && !GIVEN_VARIABLES.includes(name) && !/^(PG|PATH$|HOME$|BROKERPROOF_)/.test(name))
    return name;
  throw new InvalidArgumentError(
    "Give the name of the variable from which the service reads the topic, such as REFUNDS_TOPIC.",
  );
}

function topic(text: string, earlier: string[] = []): string[] {
  variable(text.replace(/=.*/s, ""));
  if (earlier.length >= MOST_TOPICS)
    throw new InvalidArgumentError(`A service can be given at most ${MOST_TOPICS} topics.`);
  return [...earlier, text];
}

function route(text: string): string {
  if (/^(POST|PUT|PATCH|DELETE) +\/[!-~]*$/.test(text)) return text;
  throw new InvalidArgumentError('Give a method and a path, such as "POST /orders".');
}

export const withVerifyOptions = (command: Command): Command =>
  command
    .addOption(
      new Option("--broker <name>", "what it reads from or publishes to").choices(BROKER_NAMES).makeOptionMandatory(),
    )
    .option("--cwd <dir>", "the folder that the command runs in (default: this one)")
    .option("--schema <file>", "SQL to run first")
    .option(
      "--payload <file>",
      "a template with {{eventId}}, {{uuid}} or {{number}}, or a module that makes each event",
    )
    .option(
      "--topic <variable[=file]>",
      "a topic that it reads in place of TOPIC, and its payload; may be repeated",
      topic,
    )
    .addOption(
      new Option(
        "--request <route>",
        'send events as HTTP requests, such as "POST /orders", and expect them on OUT_TOPIC',
      )
        .argParser(route)
        .conflicts(["topic", "ordered", "failOnStall"]),
    )
    .option("--effects <sql>", "one row for each effect, event id first (default: compare with an undisturbed run)")
    .option("--ignore <names>", "tables, or columns as TABLE.COLUMN, not to compare", listOf(Boolean, "Give names."))
    .option("--ordered", "fail if it applies a key's events out of order")
    .option("--fail-on-stall", "fail if a malformed event holds up the others")
    .option("--dead-letter-table <name>", "an event in this table is accounted for")
    .option("--dead-letter-topic <variable>", "likewise, in a topic that it is given in this variable", variable)
    .option(
      "--reach <ports>",
      `ports of this machine that it may reach besides the throwaway servers, or ${ANYWHERE} for any address`,
      listOf(
        (port) => port === ANYWHERE || (/^[1-9]\d*$/.test(port) && Number(port) < 65_536),
        `Give port numbers, or ${ANYWHERE}.`,
      ),
    )
    .option("--window <names>", `only these of ${WINDOW_NAMES.join(", ")}`, listOf(isWindow, WINDOWS_ARE))
    .option(
      "--accept <names>",
      `windows not to run, ${RISKS.join(", ")}, or ${WRITES_TO}TABLE for a table that is only bookkeeping; the verdict names them`,
      listOf(
        (name) => isWindow(name) || isRisk(name) || name.startsWith(WRITES_TO),
        `Give a window, ${RISKS.join(", ")} or ${WRITES_TO}TABLE. ${WINDOWS_ARE}`,
      ),
    )
    .option(
      "--start-timeout <seconds>",
      "how long it may take to connect, at each start",
      seconds,
      DEFAULT_SECONDS.startTimeout,
    )
    .option("--hold <seconds>", "longer than any timer on which it confirms or writes", seconds, DEFAULT_SECONDS.hold)
    .option("--patience <seconds>", "how long it may owe work and do nothing", seconds, DEFAULT_SECONDS.patience);

const acceptedWrites = ({ accept = [] }: VerifyOptions): string[] =>
  accept.filter((name) => name.startsWith(WRITES_TO));

function checkQuery(sql: string | undefined): string | undefined {
  if (sql?.trim() === "") throw new UsageError("--effects needs a query, such as: select event_id from payments");
  if (/^\s*select\s+distinct\b/i.test(sql ?? "")) {
    throw new UsageError("--effects must return one row for each effect: DISTINCT would hide every duplicate.");
  }
  return sql;
}

function checkFolder(path: string | undefined): string | undefined {
  if (path === undefined || statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  throw new UsageError(`--cwd ${path} is no folder.`);
}

async function payloadsIn(path: string | undefined): Promise<Payloads> {
  if (path === undefined) return defaultPayloads;
  return /\.([cm]?js|m?ts)$/.test(path)
    ? payloadsFromModule(path, await defaultExportOf(path))
    : payloadsFromTemplate(readText(path));
}

async function inputsOf({
  topic: topics = ["TOPIC"],
  payload,
  deadLetterTopic,
}: VerifyOptions): Promise<ServiceSpec["inputs"]> {
  const inputs = [];
  for (const text of topics) {
    const [name = "", path = payload] = text.split(/=(.*)/s);
    inputs.push({ variable: name, payloads: await payloadsIn(path) });
  }
  const names = [...inputs.map((input) => input.variable), deadLetterTopic];
  const twice = names.find((name, at) => names.indexOf(name) < at);
  if (twice !== undefined) throw new UsageError(`${twice} can name only one topic.`);
  return inputs as ServiceSpec["inputs"];
}

export async function specFrom(command: string[], options: VerifyOptions, canSeal: boolean): Promise<ServiceSpec> {
  const [method, path] = options.request?.split(/ +/) ?? [];
  if (path) filledIn(path, { id: "E1", key: "order-1", seq: 1 }, "--request");
  return {
    broker: options.broker,
    command,
    folder: checkFolder(options.cwd),
    schema: options.schema === undefined ? undefined : readText(options.schema),
    inputs: await inputsOf(options),
    request: method && path ? { method, path } : undefined,
    effects: checkQuery(options.effects),
    acceptedTables: acceptedWrites(options).map((name) => name.slice(WRITES_TO.length)),
    acceptedRisks: options.accept?.filter(isRisk),
    ignored: options.ignore,
    keepsOrder: options.ordered,
    failsOnStall: options.failOnStall,
    deadLetterTable: options.deadLetterTable,
    deadLetterVariable: options.deadLetterTopic,
    reachablePorts: canSeal ? (options.reach ?? []).map(Number) : undefined,
    startMs: options.startTimeout * 1000,
    holdMs: options.hold * 1000,
    patienceMs: options.patience * 1000,
  };
}

/** Those that say what the service is, for the command that reruns a window. */
export function flagsOf(options: VerifyOptions): string {
  const changed = (name: keyof typeof DEFAULT_SECONDS) =>
    options[name] === DEFAULT_SECONDS[name] ? undefined : String(options[name]);
  const flags = {
    broker: options.broker,
    cwd: options.cwd,
    schema: options.schema,
    payload: options.payload,
    topic: options.topic,
    request: options.request && masked(options.request),
    effects: options.effects && masked(options.effects),
    ignore: options.ignore?.join(),
    ordered: options.ordered,
    "fail-on-stall": options.failOnStall,
    "dead-letter-table": options.deadLetterTable,
    "dead-letter-topic": options.deadLetterTopic,
    reach: options.reach?.join(),
    accept: options.accept?.filter((name) => !isWindow(name)).join() || undefined,
    "start-timeout": changed("startTimeout"),
    hold: changed("hold"),
    patience: changed("patience"),
  };
  return Object.entries(flags)
    .flatMap(([name, values = []]) =>
      [values].flat().map((value) => (typeof value === "string" ? `--${name} ${shellWord(value)}` : `--${name}`)),
    )
    .concat(projectFlagOfRerun(options))
    .join(" ");
}
