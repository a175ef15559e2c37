import type { DamageName } from "../../history/anomalies.js";
import type { Installable } from "../../runtime/program.js";
import type { DriverOptions, DriverProgram, DriverRole } from "../protocol.js";
import type { ClientPromise } from "./promises.js";

export type TrialName =
  | "concurrent"
  | "reply-lost"
  | "requests-lost"
  | "reply-timeout"
  | "request-timeout"
  | "request-held"
  | "leader-change"
  | "repeated-id"
  | "crash"
  | "rebalance"
  | "stop"
  | "abort"
  | "commit-unanswered"
  | "late-abort";

/** It is a defect if it breaks a promise, and otherwise just what these settings do. */
export interface KnownDamage {
  trials: TrialName[];
  shows: DamageName[];
  why: string;
  /** A race decides whether it shows, so it is tolerated where it would be expected. */
  isRacy?: boolean;
}

/** One role of a library on one set of settings. */
export interface Usage {
  /** Over the library's defaults, by its own names. */
  settings?: DriverOptions["settings"];
  /** What its own docs promise on these settings, besides what every library does. */
  promises: ClientPromise[];
  damage?: KnownDamage[];
  /** In place of the role's usual trials. */
  only?: TrialName[];
  /** It has no time-out that a trial could outlast. */
  neverTimesOut?: boolean;
}

/** A role that a profile leaves out is already at its safest on the defaults, or the library lacks it. */
export interface Profile extends Partial<Record<DriverRole, Usage>> {
  name: string;
  /** In place of the library's, for a defect that a later version mends. */
  version?: string;
}

export interface Library {
  broker: string;
  /** In case ids, and for `--client`. */
  name: string;
  /** What its registry calls it, which names it too. */
  packageName: string;
  /** The pinned one. The user's own driver has none. */
  version?: string;
  /** Its driver on that version of it. The version has only digits, letters, dots and dashes. */
  driver(version: string): Installable<DriverProgram>;
  /** `defaults` first, then `safest` unless the defaults are that already. */
  profiles: [Profile, ...Profile[]];
}

export const SAFEST = "safest";

export const safestUsage = ({ profiles }: Library, role: DriverRole): Usage | undefined =>
  profiles.find(({ name }) => name === SAFEST)?.[role] ?? profiles[0][role];
