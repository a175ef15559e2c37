import { Command } from "commander";
import { selectCases, shardOf, type Shard } from "../runner/select.js";
import { storedTwins, withTwins } from "../runner/twins.js";
import { casesOption, loadCaseFiles } from "./case-files.js";
import { print } from "./console.js";
import { shardOption } from "./options.js";
import type { Suites } from "./run.js";

interface ListOptions {
  json?: boolean;
  shard?: Shard;
  cases?: string[];
}

export function listCommand(suites: Suites): Command {
  return new Command("list")
    .description("list the cases and what each expects")
    .argument("[prefix...]", "an id is broker/row/case")
    .option("--json", "print the list as JSON")
    .addOption(casesOption())
    .addOption(shardOption())
    .action(async (prefixes: string[], { json, shard, cases: files }: ListOptions) => {
      const known = files ? await loadCaseFiles(files) : suites.cases;
      const selected = selectCases(known, prefixes);
      const cases = (shard ? shardOf(withTwins(selected, known), shard) : selected).map(
        ({ id, expect, tolerate = {}, setting, shows, twinIds, noTwin, bite }) => ({
          id,
          expected: expect,
          tolerated: tolerate,
          setting,
          shows,
          ...storedTwins(twinIds),
          noTwin,
          bite,
        }),
      );
      const width = Math.max(...cases.map(({ id }) => id.length));
      const lines = cases.map(
        ({ id, expected, setting }) => `${id.padEnd(width)}  ${(expected.join(", ") || "none").padEnd(33)}  ${setting}`,
      );
      print(
        json
          ? JSON.stringify(cases)
          : [`${"case".padEnd(width)}  ${"expects".padEnd(33)}  setting`, ...lines].join("\n"),
      );
    });
}
