import { COMMITS } from "../app/sql-gist.js";
import type { VerifyTarget } from "../brokers/verify-target.js";
import type { JournalEntry } from "../runtime/tap/calls.js";
import type { Gist } from "../runtime/tap/framing.js";
import { gistKey } from "../runtime/tap/traps.js";
import { groupBy } from "../support/lists.js";
import { masked } from "../support/masking.js";
import { abridge } from "../support/words.js";
import type { Taps } from "./sandbox.js";

/** A request that the service makes for an event: an SQL statement, a request to the broker or an HTTP call. */
export interface ServiceStep {
  side: keyof Taps;
  gist: Gist;
  /** Of those that are the same, for one event. */
  nth: number;
  /** It records the service's progress at the broker. */
  confirms: boolean;
  /** It was seen only once, so it may not come again. */
  isRare: boolean;
}

export type Journal = (JournalEntry & { side: keyof Taps })[];

/** These set up a session or a transaction, or ask about the server. A fault at one is a fault before the next step. */
const PRELIMINARY =
  /^$|^((begin|start transaction|set|show|savepoint|release|rollback|abort|discard|deallocate|(un)?listen)\b[^;]*(; ?|$))+$|^select \?$|^select\b.*\b(pg_catalog|pg_type|current_schema|version\(\))/i;
const READS = /^(select|GET)\b/i;
const MOST_ALIKE = 3;
const ORDINALS = ["", "second ", "third "];

/**
 * The steps that a journal shows, in order. A request that also comes from `idleFrom` on, when the service has nothing
 * to do, is a poll: it belongs to no event, and what it finds leads to other steps.
 */
export function stepsIn(
  journal: Journal,
  { events, idleFrom }: { events: number; idleFrom: number },
  target: Pick<VerifyTarget, "isStep" | "confirms">,
): { steps: ServiceStep[]; polls: ServiceStep[] } {
  const found = groupBy(journal, ({ side, gist }) => side + gistKey(gist)).flatMap((alike) => {
    const [{ side, gist }] = alike;
    if (side === "postgres" ? PRELIMINARY.test(gist.text) : side === "broker" && !target.isStep(gist.text)) return [];
    const confirms = side === "broker" && target.confirms.test(gist.text);
    const isPoll = !confirms && alike.some(({ atEpochMs }) => atEpochMs >= idleFrom);
    const isRare = alike.length === 1 && !confirms;
    if (isRare && !isPoll && READS.test(gist.text)) return [];
    const times = isPoll ? 1 : Math.min(Math.max(Math.floor(alike.length / events), 1), MOST_ALIKE);
    return alike
      .slice(-times)
      .map(({ atEpochMs }, at) => ({ isPoll, atEpochMs, step: { side, gist, nth: at + 1, confirms, isRare } }));
  });
  found.sort((a, b) => a.atEpochMs - b.atEpochMs);
  const those = (arePolls: boolean) => found.filter(({ isPoll }) => isPoll === arePolls).map(({ step }) => step);
  return { steps: those(false), polls: those(true) };
}

/** What it does outlasts the service. A kill at any other step leaves the same as one before its transaction's commit. */
export const isLasting = ({ gist }: ServiceStep): boolean => !gist.isTentative;

export const quotedSql = (sql: string): string => `"${abridge(masked(sql), 120)}"`;

/** Completes "its …". */
export function describeStep({ side, gist, nth }: ServiceStep): string {
  const ordinal = ORDINALS[nth - 1] ?? "";
  if (side !== "postgres") return `${ordinal}${side === "effects" ? "call " : ""}${masked(gist.text)}`;
  const isCommit = COMMITS.test(gist.text) && gist.follows !== undefined;
  return ordinal + (isCommit ? `COMMIT after ${quotedSql(gist.follows ?? "")}` : quotedSql(gist.text));
}
