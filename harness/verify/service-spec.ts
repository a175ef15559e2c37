import type { Payloads } from "./payloads.js";

/** A topic that the service reads, or its HTTP route. */
export interface ServiceInput {
  /** The variable that names the topic. */
  variable: string;
  payloads: Payloads;
}

/** What leaves a window inconclusive until the user accepts it: events that leave nothing, and steps that don't recur. */
export const RISKS = ["dropped-events", "rare-steps"] as const;
export type Risk = (typeof RISKS)[number];

export const isRisk = (name: string): name is Risk => RISKS.some((risk) => risk === name);

/** The user's service, and how to feed and read it. */
export interface ServiceSpec {
  broker: string;
  command: string[];
  /** Where the command runs, if not in the working folder. */
  folder?: string;
  schema?: { path: string; content: string };
  inputs: [ServiceInput, ...ServiceInput[]];
  /** Events come as HTTP requests, and the service publishes them. The path is a template. */
  request?: { method: string; path: string };
  /** SQL that gives one row for each effect, with the event id first. Without it, whole tables are compared. */
  effects?: string;
  /** Tables that it may write more or less than once for an event. */
  acceptedTables?: string[];
  acceptedRisks?: Risk[];
  /** Tables, columns as `table.column`, and routes of calls, which are not compared. */
  ignored?: string[];
  keepsOrder?: boolean;
  failsOnStall?: boolean;
  deadLetterTable?: string;
  /** The variable that names its dead-letter topic. */
  deadLetterVariable?: string;
  /** This machine's ports that it may reach besides the throwaway servers'. Without the list it may reach anything. */
  reachablePorts?: number[];
  /** How long the command may take to join its group. */
  startMs: number;
  /** Longer than any timer on which the service confirms or flushes. */
  holdMs: number;
  /** How long it may owe work and do nothing. */
  patienceMs: number;
}

export const OUTPUT_VARIABLE = "OUT_TOPIC";
