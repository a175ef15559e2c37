import type { Call } from "../app/payments.js";
import type { StoredEvent } from "../cluster/cluster.js";
import { uniqueBy } from "../support/lists.js";
import { eventsNamedIn } from "./event-ids.js";
import { OUTPUT_VARIABLE } from "./service-spec.js";
import type { Write } from "./writes.js";

/** Where a service leaves something. No two have the same name. */
export interface Sink {
  kind: "table" | "call" | "message";
  name: string;
}

/** One change to a row, one call or one message, about one event. */
export interface Mark extends Sink {
  /** `NAMELESS` if it has no event's id in it. */
  event: string;
}

export const NAMELESS = "";

const marksFor = (sink: Sink, events: string[]): Mark[] =>
  (events.length > 0 ? events : [NAMELESS]).map((event) => ({ ...sink, event }));

/** The content outranks what comes with it, where a token or a trace id may happen to look like an event's. */
function eventsOf([content = "", ...rest]: string[], known: ReadonlySet<string>): string[] {
  const found = [content, rest.join("\n")].map((text) => eventsNamedIn(text).filter((event) => known.has(event)));
  return found.find(({ length }) => length > 0) ?? [];
}

export const eventsOfMessage = ({ text = "" }: StoredEvent, known: ReadonlySet<string>): string[] =>
  eventsOf([text], known);

/** In the order made, rows first. A message that is the same as an earlier one is no new mark. */
export function marksOf(writes: Write[], calls: Call[], messages: StoredEvent[], known: ReadonlySet<string>): Mark[] {
  const distinct = uniqueBy(
    messages,
    (each) => (eventsOfMessage(each, known).length > 0 ? each.text : "") || each.position,
  );
  return [
    ...writes
      .filter(({ isChange }) => isChange)
      .flatMap(({ table: name, about }) => marksFor({ kind: "table", name }, about)),
    ...calls.flatMap(({ route: name, body, head }) => marksFor({ kind: "call", name }, eventsOf([body, head], known))),
    ...distinct.flatMap((each) => marksFor({ kind: "message", name: OUTPUT_VARIABLE }, eventsOfMessage(each, known))),
  ];
}

export const countMarks = (marks: readonly Mark[], event: string, { name }: Sink): number =>
  marks.filter((mark) => mark.event === event && mark.name === name).length;

export const sinksOf = (marks: readonly Mark[]): Sink[] =>
  uniqueBy(marks, ({ name }) => name).map(({ kind, name }) => ({ kind, name }));

/** How many marks with its id an event leaves in a sink when nothing disturbs the service. */
export interface Norm extends Sink {
  least: number;
  most: number;
}

export const normsOf = (marks: readonly Mark[], events: readonly string[]): Norm[] =>
  sinksOf(marks).map((sink) => {
    const counts = events.map((event) => countMarks(marks, event, sink));
    return { ...sink, least: Math.min(...counts), most: Math.max(...counts) };
  });
