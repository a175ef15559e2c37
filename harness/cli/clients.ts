import { Command, InvalidArgumentError, Option } from "commander";
import { BROKER_NAMES } from "../brokers/index.js";
import { LIBRARIES, libraryId } from "../clients/libraries/index.js";
import { CLIENT_PROMISES, TERMS_OF, type ClientPromise } from "../clients/libraries/promises.js";
import { DRIVER_ROLES, type DriverRole } from "../clients/protocol.js";
import type { Case } from "../runner/case.js";
import { UsageError } from "../support/errors.js";
import { shellWord } from "../support/words.js";
import { isSelfTest } from "../trials/cases.js";
import { choicesOf, chosenCases } from "../trials/choose.js";
import { ownLibrary } from "../trials/own-driver.js";
import { print } from "./console.js";
import { LiveRun } from "./live-run.js";
import { jobsOption, withLiveOptions, type LiveOptions } from "./options.js";

interface ClientsOptions extends LiveOptions {
  broker?: string;
  driver?: string;
  roles?: DriverRole[];
  promises?: ClientPromise[];
  timeouts: boolean;
  list?: boolean;
}

const OPTIONAL_PROMISES = CLIENT_PROMISES.filter((name) => !TERMS_OF[name].isImplied);

const listFrom =
  <Name extends string>(known: readonly Name[], takesNone = false) =>
  (text: string): Name[] => {
    const names = takesNone && text === "none" ? [] : text.split(",").map((name) => name.trim());
    if (names.every((name): name is Name => known.includes(name as Name))) return names;
    throw new InvalidArgumentError(`Give some of ${known.join(", ")}${takesNone ? ", or none" : ""}.`);
  };

function casesFor(names: string[], { broker, driver, roles, promises, timeouts }: ClientsOptions): Case[] {
  if (driver === undefined) {
    if (roles ?? promises ?? !timeouts)
      throw new UsageError("--roles, --promises and --no-timeouts describe a --driver");
    return chosenCases(choicesOf(names, broker));
  }
  if (broker === undefined) throw new UsageError(`--driver needs --broker: ${BROKER_NAMES.join(", ")}`);
  const library = ownLibrary({
    command: driver,
    broker,
    roles: roles ?? ["producer", "consumer"],
    promises: promises ?? OPTIONAL_PROMISES,
    neverTimesOut: !timeouts,
  });
  const prefixes = names.length > 0 ? names.map((name) => name.replace(`${libraryId(library)}/`, "")) : [""];
  return chosenCases(prefixes.map((prefix) => ({ library, prefix })));
}

function rerunOf({ id, name, library }: Case, { broker, driver, roles, promises, timeouts }: ClientsOptions): string {
  if (driver !== undefined) {
    const described = [roles && `--roles ${roles.join()}`, promises && `--promises ${promises.join() || "none"}`];
    const flags = [`--broker ${broker} --driver ${shellWord(driver)}`, ...described, !timeouts && "--no-timeouts"];
    return `clients ${name} ${flags.filter(Boolean).join(" ")}`;
  }
  const pinned = LIBRARIES.find((each) => id.startsWith(`${libraryId(each)}/`));
  const { version = pinned?.version } = pinned?.profiles.find((own) => own.name === library?.profile) ?? {};
  return `clients ${version === library?.version ? id : id.replace(/\/(?=[^/]*$)/, `@${library?.version}/`)}`;
}

/** A driver of the user's has to pass its self-test first, or each of its cases might wait for a deadline. */
async function runCases(live: LiveRun, cases: Case[], { driver }: ClientsOptions): Promise<void> {
  const first = driver === undefined ? cases : cases.filter(isSelfTest);
  const results = await Promise.all(first.map((definition) => live.run(definition)));
  const rest = cases.filter((definition) => !first.includes(definition));
  if (results.every(({ outcome }) => outcome === "pass")) await Promise.all(rest.map((each) => live.run(each)));
  else if (rest.length > 0) live.doubt("the driver did not pass its self-test, so its library was not tried");
}

export function clientsCommand(): Command {
  return withLiveOptions(new Command("clients"))
    .description("try client libraries as producers and consumers, on their defaults and at their safest")
    .argument("[name...]", "LIBRARY[@VERSION], BROKER or BROKER/LIBRARY[@VERSION]/CASE; all by default")
    .addOption(new Option("--broker <name>", "only this broker's libraries").choices(BROKER_NAMES))
    .option("--driver <command>", "try your own driver, in any language; names are then those of its cases")
    .option("--roles <list>", "what your driver can be (default: producer,consumer)", listFrom(DRIVER_ROLES))
    .option("--promises <list>", "what its library promises (default: everything)", listFrom(CLIENT_PROMISES, true))
    .option("--no-timeouts", "its producer has no time-out, so leave out the cases that outlast one")
    .option("--list", "list the cases and what each expects, and run nothing")
    .addOption(jobsOption())
    .action(async (names: string[], options: ClientsOptions) => {
      const cases = casesFor(names, options);
      if (options.list) {
        const listed = cases.map(({ id, expect: expected, setting }) => ({ id, expected, setting }));
        const line = ({ id, expected }: (typeof listed)[number]) => `${id}  ${expected.join(", ")}`.trimEnd();
        print(options.json ? JSON.stringify(listed) : listed.map(line).join("\n"));
        return;
      }
      const live = await LiveRun.open(
        cases,
        options,
        (each, runtimeFlag) => `${rerunOf(each, options)} ${runtimeFlag}`,
      );
      await runCases(live, cases, options);
      await live.close("clients");
    });
}
