import type { Incoming } from "../../clients/client.js";
import type { CommandClientSpec, NodeClientSpec } from "../../clients/protocol.js";

/** How the worker applies an event. With nothing set: one Postgres transaction, then progress. */
export interface Handling {
  /** Writes the event's id to the inbox, in the change's transaction or in one before it, and skips ids already there. */
  inbox?: "same-transaction" | "own-transaction";
  /** Acknowledges or commits the offset before the effect. */
  progressFirst?: boolean;
  /** Charges the payment service inside the transaction. The charges are then the effects. */
  payment?: "plain" | "idempotency-key";
  /** Applies an event only on top of its key's previous one; an early event waits. */
  sequenceGuard?: boolean;
  /** Saves the position in Postgres, in the change's transaction or in one before it. */
  savePosition?: "same-transaction" | "own-transaction";
  /** Folds events into a second copy of the state, `rebuilt_orders`. They have no effect. */
  rebuild?: boolean;
  /** Hands this event back to the broker at its first delivery. */
  rejectOnce?: string;
}

/** The points at which a worker reports and waits for leave to go on, so a story can hold or kill it there. */
export type Step =
  | "received"
  | "rejected"
  | "inbox-committed"
  | "position-committed"
  | "deferred"
  | "charged"
  | "written"
  | "committed"
  | "skipped"
  | "retrying"
  | "progressed"
  | "progress-failed";

export interface StepReport extends Omit<Incoming, "payload"> {
  step: Step;
  event: string;
  key: string;
  seq: number;
  checksum?: number;
}

export interface WorkerSetup {
  client: NodeClientSpec | CommandClientSpec;
  handling: Handling;
  databaseUrl: string;
  schema: string;
  paymentsUrl: string;
}

/** What the harness offers a worker. */
export interface StepListener {
  /** The events of a batch take each step together. */
  reached(params: { reports: StepReport[] }): Promise<void>;
  finished(params: { events: number }): void;
}
