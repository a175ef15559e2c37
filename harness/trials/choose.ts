import { BROKER_NAMES } from "../brokers/index.js";
import { LIBRARIES, librariesNamed, libraryId } from "../clients/libraries/index.js";
import type { Library } from "../clients/libraries/library.js";
import type { Case } from "../runner/case.js";
import { selectCases } from "../runner/select.js";
import { withTwins } from "../runner/twins.js";
import { UsageError } from "../support/errors.js";
import { groupBy } from "../support/lists.js";
import { isSelfTest, libraryCases } from "./cases.js";

export interface Choice {
  library: Library;
  /** Of the cases' names. */
  prefix: string;
}

/** `BROKER`, `LIBRARY[@VERSION]` or `BROKER/LIBRARY[@VERSION][/CASE]`. With no name, every library. */
export function choicesOf(names: readonly string[], broker?: string): Choice[] {
  const allOf = (owner = broker) => LIBRARIES.filter((library) => library.broker === (owner ?? library.broker));
  if (names.length === 0) return allOf().map((library) => ({ library, prefix: "" }));
  return names.flatMap((name) => {
    const [first = "", second, ...rest] = name.split("/");
    if (!BROKER_NAMES.includes(first)) return librariesNamed(name, broker).map((library) => ({ library, prefix: "" }));
    if (first !== (broker ?? first)) throw new UsageError(`${name} is not one of ${broker}'s libraries`);
    return (second ? librariesNamed(second, first) : allOf(first)).map((library) => ({
      library,
      prefix: rest.join("/"),
    }));
  });
}

/** With the twins and the self-tests that they rest on. */
export const chosenCases = (choices: readonly Choice[]): Case[] =>
  groupBy(choices, ({ library }) => libraryId(library)).flatMap((own) => {
    const [{ library }] = own;
    if (own.some((other) => other.library.version !== library.version)) {
      throw new UsageError(`A run tries one version of ${library.name}. Give each version a run of its own.`);
    }
    const all = libraryCases(library);
    const chosen = selectCases(
      all,
      own.map(({ prefix }) => `${libraryId(library)}/${prefix}`),
    );
    const vouches = (test: Case) =>
      isSelfTest(test) && chosen.some((each) => each.library?.role === test.library?.role);
    return withTwins([...all.filter(vouches), ...chosen], all);
  });
