import type { Json } from "../history/records.js";
import { abridge, counted } from "../support/words.js";
import type { EventAnomaly, Findings } from "./findings.js";
import { countRows, NONE } from "./ledger/column.js";
import type { Ledger } from "./ledger/index.js";

const MAX_CLAUSES = 3;

type Phrase = (event: number) => string;

/** One sentence from the evidence: the gravest anomalies, each by its first example, or else what went right. */
export function summarise(ledger: Ledger, findings: Findings, ended: boolean): string {
  const clauses = anomalyClauses(ledger, findings).slice(0, MAX_CLAUSES);
  if (clauses.length === 0) return ended ? healthy(ledger) : unfinished(ledger);

  const copied = findings.events["duplicate-event"];
  const absorbed = copied.length > 0 && copied.every((event) => ledger.effects.get(event) === 1);
  if (absorbed && clauses.length === 1) clauses.push("no copy had a second effect");
  return `${clauses.join("; ")}.`;
}

function anomalyClauses(ledger: Ledger, findings: Findings): string[] {
  const { sends, finalRead, effects, consumers } = ledger;
  const { events, stale, overtakenBy, skippedFor, wronglyAckedAt, tornIn, regressed } = findings;
  const idOf = (event = NONE): string => abridge(ledger.ids.textOf(event));
  const where = (place = NONE): string => whereIs(ledger, place);
  const storedAt: Phrase = (event) => where(finalRead.placesOf(event)[0]);
  const consumption: Phrase = (event) => (effects.has(event) ? "applied" : "delivered");
  // Only a delivery shows that it was ever there: a service that publishes may apply an event and never send it on.
  const absence: Phrase = (event) => `is ${ledger.wasDelivered(event) ? "no longer" : "not"} in the log`;
  const whyImpossible: Phrase = (event) =>
    sends.attempts.has(event) ? "its send was refused or aborted" : "it was never sent";

  const clauses: string[] = [];
  let subject: number | undefined;
  /** Events of one anomaly whose `fateOf` differs are not like each other, so each fate gets its own clause. */
  const tell = (name: EventAnomaly, what: Phrase, fateOf: Phrase = () => ""): void => {
    for (const fate of new Set(events[name].map(fateOf))) {
      const found = events[name].filter((event) => fateOf(event) === fate);
      const event = subject && found.includes(subject) ? subject : found[0];
      if (!event) continue;
      clauses.push(`${event === subject ? "it" : idOf(event)} was ${what(event)}${fate}${others(found.length)}`);
      subject = event;
    }
  };

  // The history can't tell an event that was never stored from one that was stored and lost unread.
  tell(
    "lost-event",
    (event) => `acknowledged${sends.ackedAt.has(event) ? ` at ${where(sends.ackedAt.get(event))}` : ""}`,
    (event) => `${ledger.wasConsumed(event) ? ` and ${consumption(event)},` : ""} but ${absence(event)}`,
  );
  tell("vanished-event", (event) => `${consumption(event)} without an acknowledgement, and ${absence(event)}`);
  tell("phantom-event", (event) => `${ledger.isStored(event) ? "stored" : "delivered"} though ${whyImpossible(event)}`);
  tell("aborted-read", () => "read from a transaction that was aborted");
  tell("torn-transaction", (event) => {
    const transaction = abridge(ledger.transactions.names.textOf(tornIn.get(event) ?? NONE));
    return `part of transaction ${transaction}, of which only some events are readable`;
  });
  tell("changed-payload", () => "read with a payload other than the one sent");
  tell("duplicate-event", (event) => `stored ${copiesOf(ledger, event)}`);
  tell("reordered-event", (event) => `stored after ${idOf(overtakenBy.inLog.get(event))}, a later event of its key`);
  tell(
    "missing-effect",
    (event) => (ledger.isStored(event) ? `stored at ${storedAt(event)}` : "removed from the log"),
    (event) => {
      if (!ledger.isStored(event)) return " without being applied";
      // A consumer that is watched from outside leaves no record of its deliveries.
      if (consumers.deliveryCount === 0) return " but never applied";
      return ledger.wasDelivered(event) ? " and delivered, but never applied" : " but never delivered or applied";
    },
  );
  tell("skipped-event", (event) => `skipped for ${idOf(skippedFor.get(event))}, which is later in its partition`);
  tell(
    "premature-progress",
    (event) => `passed by committed progress ${effects.has(event) ? "before it was applied" : "while unapplied"}`,
  );
  tell("duplicate-effect", (event) => {
    const deliveries = consumers.deliveries.get(event);
    return `${deliveries > 1 ? `delivered ${times(deliveries)} and ` : ""}applied ${times(effects.get(event))}`;
  });
  tell("phantom-effect", (event) => (event === subject ? "applied too" : `applied though ${whyImpossible(event)}`));
  tell(
    "reordered-effect",
    (event) => `applied after ${idOf(overtakenBy.inEffects.get(event))}, a later event of its key`,
  );
  const [first] = stale;
  if (first) {
    const { key, rebuilt, expected } = first;
    const clause = `was rebuilt as ${valueOf(rebuilt)} where the history gives ${valueOf(expected)}`;
    clauses.push(`${clauses.length > 0 ? "key" : "Key"} ${abridge(key)} ${clause}${others(stale.length)}`);
    subject = undefined;
  }
  tell(
    "position-mismatch",
    (event) => `acknowledged at ${where(wronglyAckedAt.get(event))} but stored at ${storedAt(event)}`,
  );
  const [conflict] = ledger.places.conflicts;
  if (conflict) {
    const [event, { place, other }] = conflict;
    clauses.push(`${where(place)} was given to both ${idOf(event)} and ${idOf(other)}`);
  }
  const [regression] = regressed.values();
  if (regression) {
    const clause = `went back from ${where(regression.from)} to ${whereNext(ledger, regression.from, regression.to)}`;
    clauses.push(`${clauses.length > 0 ? "progress" : "Progress"} ${clause}${others(regressed.size)}`);
  }
  return clauses;
}

function healthy(ledger: Ledger): string {
  const { counts, sends, appliedEvents, rebuiltState } = ledger;
  if (counts.sent === 0) return "Nothing was sent.";
  const howMany = (test: (event: number) => boolean) => countRows(ledger.ids.size, test);
  const seen = {
    resent: howMany((event) => sends.attempts.get(event) > 1),
    redelivered: howMany((event) => ledger.consumers.deliveries.get(event) > 1),
    unanswered: howMany((event) => ledger.isStored(event) && !sends.acks.has(event)),
    expired: howMany((event) => ledger.expiries.has(event) && !ledger.isStored(event)),
  };
  const were = (count: number, what: string) =>
    count > 0 && `${counted(count)} ${count === 1 ? "was" : "were"} ${what}`;
  const clauses = [
    `${counted(counts.sent, "event")} sent, ${counted(counts.acknowledged)} acknowledged and ${counted(appliedEvents)} applied` +
      (appliedEvents > 0 ? " exactly once" : ""),
    were(seen.resent, "sent again"),
    were(seen.unanswered, "stored without an acknowledgement"),
    were(seen.redelivered, "redelivered, with no second effect"),
    were(seen.expired, "removed from the log"),
    rebuiltState.length > 0 && "the rebuilt state matches the history",
  ];
  return `${clauses.filter(Boolean).join("; ")}.`;
}

const unfinished = ({ counts }: Ledger): string =>
  `The history stops early, with ${counted(counts.sent, "event")} sent and ${counted(counts.acknowledged)} acknowledged.`;

const times = (count: number): string => (count === 2 ? "twice" : `${counted(count)} times`);
const others = (count: number): string => (count > 1 ? ` (${counted(count - 1)} more like it)` : "");
const valueOf = (value: Json): string => (value === null ? "deleted" : abridge(JSON.stringify(value)));

export const placeInWords = (partition: string, position: string): string =>
  `${abridge(partition)} ${/^\d+$/.test(position) ? "offset" : "position"} ${abridge(position)}`.trimStart();

function whereIs({ places }: Ledger, place: number): string {
  const { partition, position } = places.namesOf(place);
  return placeInWords(partition, position);
}

/** Leaves out the partition if it has just been named. */
function whereNext(ledger: Ledger, named: number, place: number): string {
  const { places } = ledger;
  const isSame = places.partitionOf(named) === places.partitionOf(place);
  return isSame ? abridge(places.namesOf(place).position) : whereIs(ledger, place);
}

function copiesOf(ledger: Ledger, event: number): string {
  const places = ledger.finalRead.placesOf(event);
  const [first = NONE, second = NONE] = places;
  const at = places.length > 2 ? "first at" : "at";
  return `${times(places.length)}, ${at} ${whereIs(ledger, first)} and ${whereNext(ledger, first, second)}`;
}
