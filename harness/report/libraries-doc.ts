import { assignmentsOf } from "../clients/libraries/open.js";
import { TERMS_OF } from "../clients/libraries/promises.js";
import type { CaseResult, RunResult } from "../runner/result.js";
import { groupBy, uniqueBy } from "../support/lists.js";
import { libraryOf } from "./libraries.js";
import { libraryMarkdown, markdownTable, markdownText, versionsOf } from "./markdown.js";
import { totals } from "./wording.js";

function safestSettings(cases: readonly CaseResult[]): string[] {
  const usages = cases.flatMap(({ library }) => (library?.profile === "safest" ? library : []));
  const settingsOf = (role: string) =>
    assignmentsOf(usages.find((usage) => usage.role === role)?.settings ?? {})
      .map((assignment) => `\`${assignment}\``)
      .join(", ");
  const [producer, consumer] = [settingsOf("producer") || "The defaults", settingsOf("consumer") || "The defaults"];
  const transactions = settingsOf("transactions");
  return [transactions ? `${producer}; in transactions, ${transactions}` : producer, consumer];
}

function knownDamage(cases: readonly CaseResult[]): string[] {
  const known = cases.flatMap(({ id, library }) => library?.known?.map((why) => ({ id, why })) ?? []);
  return groupBy(known, ({ why }) => why).map((alike) => {
    const names = uniqueBy(alike, ({ id }) => id).map(({ id }) => `\`${id.slice(id.lastIndexOf("/") + 1)}\``);
    return `- **${libraryOf(alike[0])}**, in ${names.join(", ")}: ${markdownText(alike[0].why)}.`;
  });
}

/** docs/libraries.md: which library keeps which promise, as one real run saw it. */
export function librariesDoc(run: RunResult): string {
  const libraries = groupBy(run.cases, libraryOf);
  const blocks = [
    "# Which library keeps which promise",
    "Each library was put through [the same trials](clients.md), on its defaults and on its safest documented " +
      "settings, against brokers at their safest. [Defects](defects.md) has the command that shows each defect.",
    ...libraryMarkdown(run.cases),
    markdownTable(
      ["Promise", "Meaning"],
      Object.values(TERMS_OF).map(({ title, means }) => [title, means]),
    ),
    "## The safest settings",
    "These are the settings of the `safest` rows, by each library's own names. `waitForReplicas` is no library's setting: " +
      "it stands for a `WAIT` after each `XADD`, on the same connection, whose count the application checks. A consumer " +
      "that doesn't commit by itself does so once it has finished an event. Where a `safest` row above has a defect, these settings don't avoid it.",
    markdownTable(
      ["Library", "Producer", "Consumer"],
      libraries.map((cases) => [libraryOf(cases[0]), ...safestSettings(cases)]),
    ),
    "## Why each one loses, repeats or reorders",
    libraries.flatMap(knownDamage).join("\n"),
    "## Method",
    `The table comes from \`brokerproof clients\` in the ${markdownText(run.runtime)} runtime, which ran ${totals(run)}. ` +
      `The servers, and the clients that brokerproof sets beside each library, were ${versionsOf(run)}.`,
  ];
  return `${blocks.join("\n\n")}\n`;
}
