// What a protocol tells the tap: where one request or reply ends, and its type.

/** A reading asks for that many bytes, for a line with its end, or to pass over bytes that it needn't see. */
export type BytesWanted = number | "line" | { skip: number };

/** It gets the bytes that it asks for, however they were split, and throws at those that are not its protocol. */
export type Reading<Result> = Generator<BytesWanted, Result, Buffer>;

/** What a request does, without its values, so that it is the same for every event. */
export interface Gist {
  text: string;
  /** For the end of a transaction: the statement before it. */
  follows?: string;
  /** That statement found no rows, as an idle poll does. */
  foundNothing?: boolean;
  /** It is inside a transaction, and nothing that it does lasts until that commits. */
  isTentative?: boolean;
}

/** As much of a frame as gives its type. */
export interface Head {
  type: string;
  /** Where the type isn't all there is to say. Null for a frame that only prepares or finishes another's work. */
  gist?: Gist | null;
  /** Each request of an exchange gets one reply of it, in order. Other frames have none. */
  exchange?: string;
  /** The number of bytes that are left, or a reading of them. */
  rest: number | Reading<void>;
}

/** Each connection has its own, which may remember requests in order to name their replies. */
export interface Framing {
  request(): Reading<Head>;
  reply(): Reading<Head>;
}

/** What clients speak on a topology's links. */
export interface WireProtocol {
  /** A built module that exports `framing(names)`. It is bundled into the tap. */
  module: string;
  /** The types by their numbers, where a library has them. */
  names?: Record<number, string>;
  /** The types of request that carry events. */
  writes: string[];
  /** The types of the replies that acknowledge those, where they are not the same. */
  receipts?: string[];
  transactionEnd?: string;
}

/** More than any of the servers takes by default, and less than the first bytes of a TLS handshake would say. */
const LARGEST_FRAME = 128 * 1024 ** 2;

/** A length that the peer gave. */
export function checkedLength(length: number, least = 0): number {
  if (Number.isInteger(length) && length >= least && length <= LARGEST_FRAME) return length;
  throw new Error("a length is out of range");
}

export function* textLine(): Reading<string> {
  return (yield "line").toString("latin1").trimEnd();
}
