// What the harness and the tap's process say to each other.
import type { Gist, WireProtocol } from "./framing.js";

export type FrameSide = "request" | "reply";

/** One request or reply to pick, and what to do there. */
export interface Interception {
  of: FrameSide;
  /** A type, its first word, or a list of those. Without it, any. */
  type?: string | string[];
  /** Only a request that the journal would give as this. */
  gist?: Gist;
  /** Counts those that come from now on, over all connections; the first by default. */
  nth?: number;
  /**
   * `hold` keeps it and all that follows it on its connection, until it is released. `drop` discards them. `cut` closes
   * the connection in its place. So no side is given an order, or a gap, that TCP couldn't give it.
   */
  action: "hold" | "drop" | "cut";
  /** With a held request: closes the client's side of the connection, so that the request arrives after it has gone. */
  hangsUp?: boolean;
}

/** What became of an interception so far. */
export interface Sighting {
  /** The type of what it picked. */
  caught?: string;
  /** The held bytes were written to the side that they were for. */
  delivery?: "in-time" | "late";
  /** That side had closed its connection by then. */
  isUndeliverable?: boolean;
  /** The server has answered the held request, or one that was behind it. */
  isAnswered?: boolean;
}

export interface JournalEntry {
  gist: Gist;
  atEpochMs: number;
}

export interface Tally {
  /** How many of each type have begun. */
  seen: Record<FrameSide, Record<string, number>>;
  /** How many connections clients have opened. */
  connections: number;
  /** Why some connection's bytes could not be framed. A count may have missed some from then on. */
  unframed?: string;
}

export interface TapCalls {
  /** Gives the port that leads to each of the targets. */
  open(params: { targetPorts: number[]; names: WireProtocol["names"] }): Promise<number[]>;
  arm(params: Interception): number;
  /** Lets a held frame go, closes a connection that drops, and picks nothing more. */
  release(params: { id: number }): void;
  /** Releases as soon as a request of one of these types has passed. */
  releaseBehind(params: { id: number; types: string[] }): void;
  /** Lets a held request go and discards the replies on its connection from then on. Releasing it closes that. */
  loseReply(params: { id: number }): void;
  /** Closes the connection of a held frame, which is never delivered, and picks nothing more. */
  cut(params: { id: number }): void;
  /** The requests since the last call, in order, and at most 10,000. It keeps none before the first call. */
  journal(params: object): JournalEntry[];
  sighting(params: { id: number }): Sighting;
  tally(params: object): Tally;
}
