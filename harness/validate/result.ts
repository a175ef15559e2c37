import { explanation, withSource } from "../config/explain.js";
import { isReleaseOf, versionThatRan } from "../config/fork.js";
import { flagFor } from "../config/resolve.js";
import { versionInWords } from "../config/version.js";
import type { Annotation } from "../runner/annotation.js";
import { overallOutcome, type RunDescription, type RunResult } from "../runner/result.js";
import { findSetting, type ClusterConfig } from "../settings/model.js";
import { shortDuration } from "../settings/promises.js";
import type { NonEmpty } from "../support/lists.js";
import { counted, someOf } from "../support/words.js";
import { annotationsOfFailure } from "./annotations.js";
import { editsFor } from "./edits.js";
import type { Blame, Fix } from "./fix.js";
import type { PromiseVerdict, Verdicts } from "./validation.js";

type Sections = NonNullable<RunResult["sections"]>;

const BASIS_IN_WORDS = { shown: "", computed: " (computed, not run)", inferred: " (inferred; no fault showed it)" };

const blameInWords = ({ key, value, source, reason, basis }: Blame): string =>
  `${key}=${value} (${source}): ${reason}${BASIS_IN_WORDS[basis]}`;

function proofInWords({ changes, proven, cases, passed }: Fix): string[] {
  if (proven) return [`Proven: with it, the faults that failed pass (${cases.join(", ")}).`];
  const failing = cases.filter((id) => !passed.includes(id));
  const listed = (label: string, names: readonly string[]) =>
    names.length > 0 ? `${label}: ${names.join(", ")}.` : [];
  const keys = (wanted: string) => changes.filter(({ basis }) => basis === wanted).map(({ key }) => key);
  return [
    cases.length === 0 ? "No fault was run again." : [],
    listed("With it, these pass", passed),
    listed("With it, these still DON'T pass", failing),
    listed("Computed, not run", keys("computed")),
    listed("Inferred, not shown by a fault", keys("inferred")),
  ].flat();
}

function fixSections(config: ClusterConfig, fix: Fix): Sections {
  const { blamed, changes, dilemmas, unexplained } = fix;
  const flags = changes.map((change) => flagFor(config.broker, change, change.to)).join(" ");
  return [
    {
      title: "Smallest change",
      lines: [
        ...(changes.length > 0
          ? [...editsFor(config, changes), `To try it as flags: ${flags}`, ...proofInWords(fix)]
          : []),
        ...dilemmas,
        ...unexplained.map((fault) => `No setting is known to prevent the failure in ${fault}.`),
      ],
    },
    { title: "Settings at fault", lines: blamed.filter(({ basis }) => basis !== "inferred").map(blameInWords) },
    { title: "Other risks", lines: blamed.filter(({ basis }) => basis === "inferred").map(blameInWords) },
  ];
}

function configSections({ notApplied }: ClusterConfig, notes: readonly string[]): Sections {
  const suspect = notApplied.filter(({ reason }) => /^unknown|image|byte order|doesn't run/.test(reason));
  const others = notApplied.length - suspect.length;
  return [
    { title: "Written, but not in effect", lines: suspect.map((remark) => `${withSource(remark)}: ${remark.reason}`) },
    {
      title: "About this test",
      lines: [
        ...notes,
        ...(others > 0 ? [`Not applied: ${counted(others, "setting")}, which --explain lists with the reasons.`] : []),
      ],
    },
  ];
}

export const asJson = (value: ValidationRecord): RunResult["validation"] =>
  JSON.parse(JSON.stringify(value)) as RunResult["validation"];

function promiseInWords(
  { promise }: PromiseVerdict,
  { resumesWithinMs, retentionMs = 0, upgradeTo = "" }: Verdicts,
): string {
  if (promise === "upgrade") return `upgrade=${upgradeTo}`;
  if (promise === "available") return `available within ${shortDuration(resumesWithinMs)}`;
  return promise === "retention" ? `retention=${shortDuration(retentionMs)}` : promise;
}

/** The outcome with all that it covers. */
function verdictLine(run: RunResult, verdicts: Verdicts): string {
  const { config, topics, promises, client, accepted, waivedSettings } = verdicts;
  const { broker, version, usesZooKeeper, settings } = config;
  const ran = versionThatRan(broker, run.versions);
  const ranZooKeeper = findSetting(settings, "layout", "zookeeper")?.value === "true";
  const differences = [
    ...(version && !isReleaseOf(ran ?? version, version) ? [versionInWords(broker, version)] : []),
    ...(usesZooKeeper && !ranZooKeeper ? ["ZooKeeper"] : []),
  ];
  const deciding = promises.filter(({ outcome }) => outcome === run.outcome);
  return [
    `${run.outcome.toUpperCase()} ${deciding.map((promise) => promiseInWords(promise, verdicts)).join(", ")}`,
    topics.length > 0 ? ` for ${someOf(topics)}` : "",
    ran ? ` on ${versionInWords(broker, ran)}${ranZooKeeper ? " and ZooKeeper" : ""}` : "",
    differences.length > 0 ? ` (the files are for ${differences.join(" and ")})` : "",
    `, with ${client}`,
    accepted.length > 0 ? `; risks accepted: ${accepted.join(", ")}` : "",
    waivedSettings.length > 0 ? `, and with them the unsafe ${waivedSettings.join(", ")}` : "",
  ].join("");
}

/** A promise that is in doubt keeps the whole from passing. */
export function doubtIn({ promises }: Verdicts): string | undefined {
  const inDoubt = promises.filter(({ outcome }) => outcome === "inconclusive").map(({ promise }) => promise);
  return inDoubt.length > 0 ? `not shown to hold: ${inDoubt.join(", ")}` : undefined;
}

const forTopics = ({ topics }: Verdicts): string => `for ${someOf(topics)}`;

/** A promise is as good as it is for the worst group. The rest is that of the first group which decides the outcome. */
export function overGroups(groups: NonEmpty<Verdicts>): Verdicts {
  if (groups.length === 1) return groups[0];
  const outcomeOf = (promises: readonly PromiseVerdict[]) => overallOutcome(promises.map(({ outcome }) => outcome));
  const worst = outcomeOf(groups.flatMap(({ promises }) => promises));
  const deciding = groups.filter(({ promises }) => outcomeOf(promises) === worst);
  const promises = groups[0].promises.map(({ promise }): PromiseVerdict => {
    const each = groups.flatMap((group) =>
      group.promises.flatMap((own) => (own.promise === promise ? { ...own, group } : [])),
    );
    const outcome = outcomeOf(each);
    const reasons = each
      .filter((own) => own.outcome === outcome)
      .map((own) => `${forTopics(own.group)}, ${own.reason}`);
    return { promise, outcome, reason: reasons.join("; "), cases: each.flatMap(({ cases }) => cases) };
  });
  const all = (key: "waivedSettings" | "notes") => [...new Set(groups.flatMap((group) => group[key]))];
  return {
    ...(deciding[0] ?? groups[0]),
    topics: deciding.flatMap(({ topics }) => topics),
    promises,
    waivedSettings: all("waivedSettings"),
    notes: all("notes"),
  };
}

const groupInWords = ({ topics, promises }: Verdicts, at: number): string =>
  `${at + 1}. ${someOf(topics)}: ${promises.map(({ promise, outcome }) => `${outcome.toUpperCase()} ${promise}`).join(", ")}`;

const shown = ({ config, ...verdicts }: Verdicts) => ({ ...verdicts, cluster: explanation(config) });

type ShownVerdicts = ReturnType<typeof shown>;

/** `validation` in result.json. A run that started nothing has only `cluster`, and no promises. */
export type ValidationRecord = Pick<ShownVerdicts, "promises" | "cluster"> &
  Partial<ShownVerdicts> & { verdict?: string; groups?: ShownVerdicts[]; annotations: Annotation[] };

export function describeVerdicts(run: RunResult, groups: NonEmpty<Verdicts>): RunDescription {
  const whole = overGroups(groups);
  const several = groups.length > 1 ? groups : undefined;
  const verdict = verdictLine(run, whole);
  const lines = whole.promises.map(
    (own) => `${own.outcome.toUpperCase()} ${promiseInWords(own, whole)}: ${own.reason}`,
  );
  const fixes = groups.flatMap((group) =>
    (group.fix ? fixSections(group.config, group.fix) : []).map((section) =>
      several ? { ...section, title: `${section.title}, ${forTopics(group)}` } : section,
    ),
  );
  return {
    sections: [
      { title: "Verdict", lines: [verdict] },
      ...fixes,
      { title: "Promises", lines },
      { title: "Groups of topics with the same deciding settings", lines: several?.map(groupInWords) ?? [] },
      ...configSections(whole.config, whole.notes),
    ].filter((section) => section.lines.length > 0),
    validation: asJson({
      verdict,
      ...shown(whole),
      groups: several?.map(shown),
      annotations: annotationsOfFailure(verdict, groups),
    }),
  };
}
