import { counted } from "../../support/words.js";
import { eventsNamedIn, keysNamedIn } from "../event-ids.js";
import type { Lesson } from "../lesson.js";
import { countMarks, NAMELESS, sinksOf, type Sink } from "../marks.js";
import type { ServiceEvent } from "../script.js";
import type { Remains } from "../undisturbed.js";
import { describeRowDifference, rowDifferences, textOfRow, type RowDifference } from "./rows.js";

/** One way in which what a window left is not what an undisturbed run of the same events leaves. */
export interface Difference {
  sink: Sink;
  /** `changed` is another value after as many writes. */
  kind: "missing" | "duplicate" | "changed";
  /** The events that it may be about. */
  events: string[];
  /** It is a further row, call or message, with no event's id in it. */
  isNamelessExtra: boolean;
  description: string;
}

/** What may be damage and may be bookkeeping. */
export interface Suspicion {
  /** As `--ignore` takes it. */
  name: string;
  description: string;
  /** A further row, call or message that names no event, where no undisturbed event leaves any. */
  mayBeErrorLog?: boolean;
}

export interface Comparison {
  differences: Difference[];
  doubts: Suspicion[];
}

export interface Compared {
  found: Remains;
  expected: Remains;
  /** In the order sent. */
  events: readonly ServiceEvent[];
  lesson: Pick<Lesson, "stable" | "norms">;
  /** Tables that were seen to get one row for a whole batch, and so differ for a right service too. */
  batchTables: readonly string[];
}

/** The first event's are left out, since they may have come before the tables were watched. */
function writesTo({ writes }: Remains, { events }: Compared, table: string, column?: string): number {
  const early = new Set(
    writes.filter(({ about }) => about.includes(events[0]?.id ?? "")).map((each) => each.transaction),
  );
  return writes.filter(
    (write) => write.table === table && !early.has(write.transaction) && (!column || write.changed.includes(column)),
  ).length;
}

function fromRow(row: RowDifference, compared: Compared): Difference {
  const { table, found, expected } = row;
  const text = [found, expected].map((each) => textOfRow(each)).join(" ");
  const [named, keys] = [eventsNamedIn(text), keysNamedIn(text)];
  // A row that is updated names only the last of its key's events.
  const isAbout = ({ id, key }: ServiceEvent) =>
    named.includes(id) ||
    (keys.includes(key) && (named.length === 0 || (found !== undefined && expected !== undefined)));
  const surplus =
    found && expected
      ? writesTo(compared.found, compared, table) - writesTo(compared.expected, compared, table)
      : found
        ? 1
        : -1;
  return {
    sink: { kind: "table", name: table },
    kind: surplus > 0 ? "duplicate" : surplus < 0 ? "missing" : "changed",
    events: compared.events.filter(isAbout).map(({ id }) => id),
    isNamelessExtra: !expected && named.length === 0,
    description: describeRowDifference(row),
  };
}

/** A message may come again, since whoever reads it can tell that by the event's id. */
function outputDifferences({ found, expected, events }: Compared): Difference[] {
  const sinks = sinksOf([...expected.marks, ...found.marks]).filter(({ kind }) => kind !== "table");
  return sinks.flatMap((sink) =>
    [...events.map(({ id }) => id), NAMELESS].flatMap((event): Difference[] => {
      const [made, due] = [countMarks(found.marks, event, sink), countMarks(expected.marks, event, sink)];
      if (made === due || (sink.kind === "message" && made > due && due > 0)) return [];
      const what =
        sink.kind === "call"
          ? `${counted(made, "call")} to ${sink.name}`
          : `${counted(made, "message")} on ${sink.name}`;
      const whose = event === NAMELESS ? `there are ${what} that name no event` : `${event} has ${what}`;
      const description = `${whose}, where an undisturbed run has ${due}`;
      return [
        {
          sink,
          kind: made > due ? "duplicate" : "missing",
          events: event === NAMELESS ? [] : [event],
          isNamelessExtra: made > due && event === NAMELESS,
          description,
        },
      ];
    }),
  );
}

/** What can't be compared can still show that it was written too often or too seldom. */
function hiddenChanges(compared: Compared, usual: readonly string[]): Suspicion[] {
  const { found, expected, lesson } = compared;
  return [...lesson.stable].flatMap(([table, view]) => {
    const columns = view ? view.volatile : usual.includes(table) ? [undefined] : [];
    return (found.snapshot.has(table) ? columns : []).flatMap((column) => {
      const [made = 0, due = 0] = [found, expected].map((remains) => writesTo(remains, compared, table, column));
      const name = column ? `${table}.${column}` : table;
      const description = `${name} differs between undisturbed runs, so it can't be compared, and it was changed ${counted(made, "time")} where an undisturbed run changes it ${counted(due, "time")}`;
      return made === due ? [] : [{ name, description }];
    });
  });
}

export function compare(compared: Compared): Comparison {
  const { found, expected, lesson, batchTables } = compared;
  const rows = rowDifferences(found.snapshot, expected.snapshot, lesson.stable);
  const all = [...rows.map((row) => fromRow(row, compared)), ...outputDifferences(compared)];
  // Where no event goes without a fault, there is no telling a log of errors from a refund.
  const usual = [...lesson.norms.values()].flat().map(({ name }) => name);
  const isUsual = ({ sink }: Difference) => usual.includes(sink.name) && !batchTables.includes(sink.name);
  const unusual = all
    .filter((each) => !isUsual(each))
    .map(({ sink: { name }, description, isNamelessExtra }) => ({
      name,
      description,
      mayBeErrorLog: isNamelessExtra && !usual.includes(name),
    }));
  return { differences: all.filter(isUsual), doubts: [...unusual, ...hiddenChanges(compared, usual)] };
}
