import { counted } from "../support/words.js";
import type { Examination } from "./examination.js";
import type { Baseline, Write } from "./writes.js";

export interface Unevenness {
  table: string;
  isExcess: boolean;
  /** Events with no fault write to the table too. */
  isUsual: boolean;
  /** The baseline changed it at an even rate, so this is a departure from that. */
  isDeparture: boolean;
  description: string;
}

/** Goes before a table's name in `--accept`. */
export const WRITES_TO = "writes:";

const ADVICE =
  "Give --effects one row for each time that the change is made: from a table with no unique key on the event id, without DISTINCT, GROUP BY or UNION. For a row that is updated, add an audit trigger to the schema and query its table.";

function unevenIn(table: string, all: Write[], baseline: Baseline, events: string[]): Unevenness[] {
  const changes = (writes: Write[]) => writes.filter((write) => write.table === table && write.isChange);
  const writes = changes(all);
  const timesOf = (event: string) => writes.filter(({ about }) => about.includes(event)).length;
  const [least, most] = [Math.min(...baseline.events.map(timesOf)), Math.max(...baseline.events.map(timesOf))];
  const found = events
    .filter((event) => timesOf(event) < least || timesOf(event) > most)
    .map((event) => {
      const isExcess = timesOf(event) > most;
      const usual = `an event with no fault made ${isExcess ? most : least}`;
      const description = `${event} made ${counted(timesOf(event), "change")} to ${table} where ${usual}`;
      return { table, isExcess, isUsual: most > 0, isDeparture: true, description };
    });

  // Rows that name no event can only be counted, and that shows something only if each event changes as many.
  const nameless = (some: Write[]) => some.filter(({ about }) => about.length === 0).length;
  const each = nameless(changes(baseline.writes)) / baseline.events.length;
  const [made, due] = [nameless(writes), each * events.length];
  if (Number.isInteger(each) && made === due) return found;
  const description = `${counted(events.length, "event")} made ${counted(made, "change")} to rows of ${table} that name no event`;
  return [
    ...found,
    { table, isExcess: made > due, isUsual: each > 0, isDeparture: Number.isInteger(each), description },
  ];
}

/** Where the events changed a table more or less often than those of the baseline did. */
export const unevenWrites = (writes: Write[], baseline: Baseline, events: string[]): Unevenness[] =>
  [...new Set(writes.map(({ table }) => table))].flatMap((table) => unevenIn(table, writes, baseline, events));

/** The control for the user's query: the tables whose rows it gives twice once they are there twice. */
async function countedTables({ db, traces }: Examination, query: string): Promise<string[]> {
  const tables = [];
  for (const [table, relation] of new Map(traces.writes.map(({ table, relation }) => [table, relation]))) {
    if ((await db.effectCountIfDoubled(query, relation)) > (traces.effects?.all.length ?? 0)) tables.push(table);
  }
  return tables;
}

/**
 * For when the query shows one effect for each event: why the committed writes leave that in doubt, if they do. It is
 * no conviction, since a second write may be a harmless count of attempts.
 */
export async function doubtAboutEffects(exam: Examination, query: string): Promise<string | undefined> {
  const { traces, baseline, spec } = exam;
  const writes = traces.writes.filter(({ table }) => !spec.ignored?.includes(table));
  const events = traces.events.slice(1).flatMap((event) => (traces.isApplied(event) ? [event.id] : []));
  const uneven = unevenWrites(writes, baseline, events).filter(({ isUsual }) => isUsual);
  const tables = await countedTables(exam, query);
  if (tables.length === 0) {
    return uneven[0] && `the --effects query can't show a repeat, and ${uneven[0].description}\n${ADVICE}`;
  }

  const updates = (some: Write[]) =>
    some.filter(({ table, operation }) => operation === "UPDATE" && tables.includes(table));
  const hidden = unevenWrites(updates(writes), { ...baseline, writes: updates(baseline.writes) }, events).find(
    ({ isExcess }) => isExcess,
  );
  if (hidden)
    return `the --effects query can't show a repeat that is an UPDATE, and by UPDATE ${hidden.description}\n${ADVICE}`;
  // From outside, a log of deliveries beside the payments looks just like payments beside a queried inbox.
  for (const { table, isDeparture, description } of uneven.filter((each) => !tables.includes(each.table))) {
    if (isDeparture && !spec.acceptedTables?.includes(table)) {
      const choice = `If that is the change, query it. If it is only bookkeeping, add --accept ${WRITES_TO}${table}.`;
      return `the --effects query can't show a repeat or a gap in ${table}, and ${description}\n${choice}`;
    }
    exam.run.claim(`--effects does not count the uneven writes to ${table}`, true);
  }
  return undefined;
}
