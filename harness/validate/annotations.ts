import type { Group } from "../config/groups.js";
import type { Annotation } from "../runner/annotation.js";
import { DEFAULT_SOURCE } from "../settings/model.js";
import { groupBy, uniqueBy } from "../support/lists.js";
import { placeOfSource, writtenIn } from "./places.js";
import type { Verdicts } from "./validation.js";

/** Several groups of topics can share one line at fault. */
const distinct = (annotations: Annotation[]): Annotation[] => uniqueBy(annotations, (each) => JSON.stringify(each));

function ofSettings({ config, fix, promises }: Verdicts): Annotation[] {
  const broken = promises.flatMap(({ promise, outcome }) => (outcome === "fail" ? promise : [])).join(", ");
  return groupBy(fix?.blamed ?? [], ({ key, source }) => `${key} ${source}`).map((same) => {
    const { key, value, source } = same[0];
    const change = fix?.changes.find((own) => own.key === key && own.source === source);
    const isOnlyRisk = same.every(({ basis }) => basis === "inferred");
    // A default has no line, so it is said of the file that leaves it out.
    const omitting = change && source === DEFAULT_SOURCE ? writtenIn(config, change.scope)[0]?.file : undefined;
    const lines = [
      ...same.map(({ reason }) => `${key}=${value} (${source}): ${reason}.`),
      ...(change ? [`Set it to ${change.to || '""'}.`] : []),
      ...(change && fix?.proven ? ["With the whole change in the job's summary, the faults that failed pass."] : []),
    ];
    return {
      level: isOnlyRisk ? "warning" : "error",
      title: isOnlyRisk ? `${key} is a risk that no fault showed` : `${key} fails ${broken}`,
      message: lines.join("\n"),
      ...(placeOfSource(source) ?? { file: omitting }),
    };
  });
}

/** One for each setting at fault. A failure that no setting is blamed for gets the verdict, with no file. */
export function annotationsOfFailure(verdict: string, groups: readonly Verdicts[]): Annotation[] {
  const own = distinct(groups.flatMap(ofSettings));
  const broken = groups.flatMap(({ promises }) => promises.filter(({ outcome }) => outcome === "fail"));
  if (broken.length === 0 || own.some(({ level }) => level === "error")) return own;
  const message = broken.map(({ promise, reason }) => `${promise}: ${reason}`).join("\n");
  return [{ level: "error", title: verdict, message }, ...own];
}

/** One for each setting that can't work, if that `fails` the config, or else for each input that is unread. */
export const annotationsOfRefusal = (groups: readonly Group[], fails: boolean): Annotation[] =>
  distinct(
    groups.flatMap(({ config: { conflicts, unread } }): Annotation[] => {
      if (!fails) {
        return unread.map(({ key, source, reason }) => {
          return { level: "warning", title: `${key} is unread`, message: reason, ...placeOfSource(source) };
        });
      }
      return conflicts.flatMap(({ reason, settings }) => {
        const places = settings.flatMap(({ source }) => placeOfSource(source) ?? []);
        const said = { level: "error", title: "Settings that can't work", message: reason } as const;
        return places.length > 0 ? places.map((place) => ({ ...said, ...place })) : said;
      });
    }),
  );
