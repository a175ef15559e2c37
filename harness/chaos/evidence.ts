import { DAMAGE_NAMES, NO_RECOVERY } from "../history/anomalies.js";
import { judgeFile } from "../runner/verdict.js";

/** What fails a chaos run, the gravest first. */
export const FINDINGS = DAMAGE_NAMES.filter((name) => name !== "duplicate-event");
export type Finding = (typeof FINDINGS)[number];

export interface Evidence {
  findings: Finding[];
  /** The episodes, from 0, in or just before which the affected events were sent; the one with the most comes first. */
  suspects(finding: Finding): number[];
}

/** What a chaos run's history shows, and where to look for the cause. */
export async function evidenceIn(historyPath: string): Promise<Evidence> {
  const { anomalies, noRecovery, chaos } = await judgeFile(historyPath);
  return {
    findings: FINDINGS.filter((name) => (name === NO_RECOVERY ? noRecovery !== undefined : anomalies[name])),
    suspects(finding) {
      const { faults = [], damage = [] } = chaos ?? {};
      const found = damage.filter(({ anomaly }) => anomaly === finding).sort((a, b) => b.events - a.events);
      return (finding === NO_RECOVERY ? faults.slice(-1) : found).map(({ episode }) => episode - 1);
    },
  };
}
