import { checkedLength, type Framing, type Head, type Reading } from "../runtime/tap/framing.js";
import { SqlSession, withoutValues } from "./sql-gist.js";

type Names = Partial<Record<string, string>>;

const LENGTH = 4;
/** Enough to tell one statement from another. */
const TEXT_READ = 16 * 1024;
/** A client that never closes its prepared statements must not fill the memory. */
const MOST_PREPARED = 10_000;
const OPENINGS: Partial<Record<number, string>> = {
  80877102: "CancelRequest",
  80877103: "SSLRequest",
  80877104: "GSSENCRequest",
};
const REQUESTS: Names = { Q: "Query", P: "Parse", B: "Bind", D: "Describe", E: "Execute", S: "Sync", X: "Terminate" };
const REPLIES: Names = { C: "CommandComplete", D: "DataRow", E: "ErrorResponse", Z: "ReadyForQuery" };
/** The server ends its answer to each of the first three with the last. */
const ROUND_TRIP = ["Startup", "Query", "Sync", "ReadyForQuery"];
const exchangeOf = (name: string) => (ROUND_TRIP.includes(name) ? "round trip" : undefined);
/** Where the word is that says what such a message does. */
const VERBS: Partial<Record<string, RegExp>> = {
  Query: /^\s*([a-z]+)/i,
  Parse: /^[^\0]*\0\s*([a-z]+)/i,
  CommandComplete: /^([a-z]+)/i,
};

type Message = Head & { name: string; fields: string[] };

function* message(mark: string, names: Names): Reading<Message> {
  if (!/[a-z\d]/i.test(mark)) throw new Error("it is no message");
  const size = checkedLength((yield LENGTH).readInt32BE(), LENGTH) - LENGTH;
  const name = names[mark] ?? mark;
  const read = name in VERBS || name === "Bind" ? Math.min(size, TEXT_READ) : 0;
  const text = (yield read).toString();
  const verb = VERBS[name]?.exec(text)?.[1];
  const type = verb ? `${name} ${verb.toUpperCase()}` : name;
  return { type, exchange: exchangeOf(name), rest: size - read, name, fields: text.split("\0", 2) };
}

/** A frame is one message. Its type is its name or else its letter, and then any SQL's first word: `Query COMMIT`. */
export function framing(): Framing {
  let hasStarted = false;
  /** A request for encryption, which gets one letter for an answer. */
  let offer: string | undefined;
  const session = new SqlSession();
  const prepared = new Map<string, string>();

  /** A prepared statement counts as run at its `Bind`, which is all that a client sends of it the second time. */
  function gistOf({ name, fields: [first = "", second = ""] }: Message): Head["gist"] {
    if (name === "Parse") {
      if (prepared.size >= MOST_PREPARED) prepared.clear();
      prepared.set(first, withoutValues(second));
    }
    if (name === "Bind") return session.run(prepared.get(second) ?? "a prepared statement");
    return name === "Query" ? session.run(withoutValues(first)) : null;
  }

  return {
    *request() {
      if (hasStarted) {
        const head = yield* message((yield 1).toString("latin1"), REQUESTS);
        return { ...head, gist: gistOf(head) };
      }
      const rest = checkedLength((yield LENGTH).readInt32BE(), 2 * LENGTH) - 2 * LENGTH;
      offer = OPENINGS[(yield LENGTH).readInt32BE()];
      hasStarted = offer === undefined;
      const type = offer ?? "Startup";
      return { type, gist: null, exchange: exchangeOf(type), rest };
    },
    *reply() {
      const mark = (yield 1).toString("latin1");
      const type = offer;
      offer = undefined;
      if (type !== undefined) return { type, rest: 0 };
      const head = yield* message(mark, REPLIES);
      if (head.name === "CommandComplete") session.completed(head.fields[0] ?? "");
      return head;
    },
  };
}
