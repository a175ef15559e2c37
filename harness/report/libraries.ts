// Libraries against promises, from the cases of `clients`.
import { CLIENT_PROMISES, TERMS_OF, type ClientPromise } from "../clients/libraries/promises.js";
import { NO_RECOVERY, type DamageName } from "../history/anomalies.js";
import type { CaseResult } from "../runner/result.js";
import { groupBy } from "../support/lists.js";

type Tried = CaseResult & Required<Pick<CaseResult, "library">>;

/** How a library did at one promise. */
interface TrackRecord {
  kind: "kept" | "held" | "unpromised" | "defect" | "broken" | "unknown" | "skipped" | "untried";
  text: string;
  /** The case that shows it. */
  id?: string;
}

interface LibraryRow {
  /** As `broker/library`. */
  library: string;
  version?: string;
  profile: string;
  records: TrackRecord[];
}

function showed(result: CaseResult, damage: DamageName): boolean {
  if (damage !== NO_RECOVERY) return result.anomalies[damage] !== undefined;
  return result.outcome === "pass"
    ? result.expected.includes(damage)
    : (result.reason?.includes(`${damage}:`) ?? false);
}

/** `vouching` are the self-tests of the driver, without which none of its cases counts. */
function recordOf(promise: ClientPromise, own: Tried[], vouching: Tried[]): TrackRecord {
  const { brokenBy, breach, role } = TERMS_OF[promise];
  const cases = own.filter(({ library }) => library.judged.includes(promise));
  const [first] = cases;
  if (!first) return { kind: "untried", text: "–" };
  if (cases.every(({ outcome }) => outcome === "skipped")) return { kind: "skipped", text: "skipped", id: first.id };
  const doubted = vouching.find(({ library, outcome }) => library.role === role && outcome !== "pass");
  if (doubted) return { kind: "unknown", text: "unknown", id: doubted.id };

  const isPromised = first.library.promised.includes(promise);
  const isAllowed = ({ expected, tolerated }: CaseResult) =>
    brokenBy.some((damage) => expected.includes(damage) || damage in tolerated);
  const breaking = cases.filter((result) => brokenBy.some((damage) => showed(result, damage)));
  const surprise = breaking.find((result) => !isAllowed(result));
  if (surprise) return { kind: "broken", text: `${breach}: BROKEN`, id: surprise.id };
  const id = breaking[0]?.id;
  if (id)
    return isPromised ? { kind: "defect", text: `${breach}: defect`, id } : { kind: "unpromised", text: breach, id };
  const open = cases.find(({ outcome, ended }) => !ended || outcome !== "pass");
  if (open) return { kind: "unknown", text: "unknown", id: open.id };
  const all = first.library.trials[promise] ?? 0;
  if (cases.length < all) return { kind: "unknown", text: `${cases.length} of ${all} tried`, id: first.id };
  if (!isPromised) return { kind: "held", text: "not promised", id: first.id };
  const known = cases.find(isAllowed);
  return known
    ? { kind: "defect", text: "defect, not seen", id: known.id }
    : { kind: "kept", text: `kept (${cases.length})`, id: first.id };
}

export const libraryOf = ({ id }: Pick<CaseResult, "id">): string => id.slice(0, id.lastIndexOf("/"));

export function libraryTable(cases: readonly CaseResult[]): { promises: ClientPromise[]; rows: LibraryRow[] } {
  const tried = cases.filter((result): result is Tried => result.library !== undefined);
  const promises = CLIENT_PROMISES.filter((promise) => tried.some(({ library }) => library.judged.includes(promise)));
  const rows = groupBy(tried, libraryOf).flatMap((ofLibrary) => {
    const selfTests = ofLibrary.filter(({ library }) => library.judged.length === 0);
    const trials = ofLibrary.filter((result) => !selfTests.includes(result));
    return groupBy(trials, ({ library }) => `${library.profile} ${library.version}`).map((own) => ({
      library: libraryOf(own[0]),
      version: own[0].library.version,
      profile: own[0].library.profile,
      records: promises.map((promise) => recordOf(promise, own, selfTests)),
    }));
  });
  return { promises, rows };
}

export const LIBRARY_TITLE = "Libraries against promises";

export const LIBRARY_LEGEND = [
  "kept (N): the library's docs promise it, and it held in N cases.",
  "A verb alone: that happened, and the docs don't promise otherwise on these settings. \"not promised\": it didn't happen this time.",
  "defect: a known breach of the docs' promise. BROKEN: one that was not known, which fails the run.",
  "unknown: one of its cases did not pass. N of M tried: it held, but the run left out its other cases.",
  "–: not tried on these settings, since the defaults are the safest already or the library lacks the feature.",
];

/** The header, and a row of texts for each library's profile. */
export function libraryCells(cases: readonly CaseResult[]): string[][] {
  const { promises, rows } = libraryTable(cases);
  return [
    ["Library", "Settings", ...promises.map((promise) => TERMS_OF[promise].title)],
    ...rows.map(({ library, version = "", profile, records }) => [
      `${library} ${version}`.trim(),
      profile,
      ...records.map(({ text }) => text),
    ]),
  ];
}
