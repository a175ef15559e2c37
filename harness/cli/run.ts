import { createHash } from "node:crypto";
import { Command } from "commander";
import { BROKERS } from "../brokers/index.js";
import { namingNearest } from "../config/version.js";
import type { Detail } from "../report/terminal.js";
import { standingOf } from "../report/wording.js";
import type { Case } from "../runner/case.js";
import type { CaseResult, RunDescription } from "../runner/result.js";
import { selectCases, shardOf, type Shard } from "../runner/select.js";
import { withTwins } from "../runner/twins.js";
import { shellWord } from "../support/words.js";
import { casesOption, loadCaseFiles } from "./case-files.js";
import { withVersionFlags } from "./config-options.js";
import { LiveRun } from "./live-run.js";
import { jobsOption, shardOption, withLiveOptions, type LiveOptions } from "./options.js";

export interface Suites {
  cases: readonly Case[];
  /** The few that `--quick` runs. */
  quick: readonly Case[];
}

interface RunOptions extends LiveOptions, Partial<Record<`${string}Version`, string>> {
  quick?: boolean;
  cases?: string[];
  shard?: Shard;
}

const PROGRAMS = BROKERS.map(({ program }) => program);

/** The stories of more cases than this would scroll by unread. */
const MOST_STORIES = 16;

/** Whoever names an unsafe case has come to see its damage. */
function detailIn(cases: readonly Case[], named: readonly string[], result: CaseResult): Detail {
  if (named.includes(result.id) && standingOf(result) === "unsafe") return "evidence";
  return cases.length <= MOST_STORIES ? "story" : "outcome";
}

/** The safe twins of the unsafe cases that were named without them. */
function remedies(named: readonly string[], selected: readonly Case[], known: readonly Case[]): RunDescription {
  const lines = known
    .filter((other) => !selected.includes(other) && other.twinIds?.some((id) => named.includes(id)))
    .map(({ id, setting }) => `${id}: ${setting}`);
  return lines.length > 0 ? { sections: [{ title: "Cases that meet the same fault with a safe setting", lines }] } : {};
}

export function runCommand(suites: Suites): Command {
  return withLiveOptions(withVersionFlags(new Command("run"), PROGRAMS, "the one that the cases were written for"))
    .description("run the cases whose ids start with a prefix, or all, and their twins")
    .argument("[prefix...]", "an id is broker/row/case")
    .option("--quick", "only one safe case and its twin from reply-lost and worker-crash, on each broker")
    .addOption(casesOption().conflicts("quick"))
    .addOption(shardOption())
    .addOption(jobsOption())
    .action(async (prefixes: string[], { quick, cases: files, shard, ...options }: RunOptions) => {
      const builtIn = quick ? suites.quick : suites.cases;
      const known = files ? await loadCaseFiles(files) : builtIn;
      const selected = withTwins(selectCases(known, prefixes), known);
      const cases = shard ? shardOf(selected, shard) : selected;
      const fileFlags = (files ?? []).map((path) => `--cases ${shellWord(path)} `).join("");
      const chosen = PROGRAMS.flatMap(({ name }) => {
        const version = options[`${name}Version`];
        return version === undefined ? [] : [[name, version] as const];
      });
      const versions = Object.fromEntries(chosen);
      const versionFlags = chosen.map(([name, version]) => `--${name}-version ${version} `).join("");
      const job = createHash("sha256")
        .update(versionFlags + selected.map(({ id }) => id).join())
        .digest("hex")
        .slice(0, 12);
      const share = shard && { ...shard, of: `run ${job}` };
      const live = await LiveRun.open(
        cases,
        { ...options, share, versions, detailOfPass: (result) => detailIn(cases, prefixes, result) },
        ({ id }, runtimeFlag) => `run ${fileFlags}${versionFlags}${id} ${runtimeFlag}`,
      ).catch(namingNearest(versions));
      await Promise.all(cases.map((definition) => live.run(definition)));
      await live.close("run", () => remedies(prefixes, selected, known));
    });
}
