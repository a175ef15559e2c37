import { operation } from "../../faults/operation.js";
import { condition } from "../../support/wait.js";
import { counted } from "../../support/words.js";
import type { Examination, Miss } from "../examination.js";
import type { Lesson } from "../lesson.js";
import { WriteRefusal, type RefusalPlace, type SqlError } from "../refusal.js";
import type { ServiceEvent } from "../script.js";
import { quotedSql } from "../steps.js";
import { FIXES, type Round, type Window } from "./window.js";

/** Half again as many as Spring Kafka's ten. */
const MANY_TRIES = 15;
const MOST_ALIKE = 3;

type Place = Pick<RefusalPlace, "moment" | "point" | "nth">;

const placesOf = ({ points, commitPoints }: Lesson): Place[] => [
  ...points.flatMap((point) =>
    Array.from({ length: Math.min(point.times, MOST_ALIKE) }, (_, at): Place => ({
      moment: "write",
      point,
      nth: at + 1,
    })),
  ),
  ...commitPoints.map((point): Place => ({ moment: "commit", point, nth: 1 })),
];

const describePlace = ({ moment, point, nth }: Place): string =>
  `${moment === "commit" ? "COMMIT after " : ""}${quotedSql(point.statement)}${nth > 1 ? ` at row ${nth}` : ""}`;

/** Until it has been refused that often, or tries no more. */
async function outlast(exam: Examination, refusal: WriteRefusal, event: ServiceEvent, times: number): Promise<void> {
  const { traces, feed, spec } = exam;
  let last = { count: 0, at: 0 };
  const isOver = condition("it has stopped trying", async () => {
    const [count, now] = [await refusal.count(), performance.now()];
    if (count > last.count) last = { count, at: now };
    if (count >= times) return true;
    const owesNothing = (await feed.owed()) === 0;
    await traces.read();
    const isElsewhere = traces.deadLetters.has(event.id) || traces.parkedIn(event) !== undefined;
    return owesNothing && (isElsewhere || !exam.dueEvents.includes(event) || now - last.at > spec.holdMs);
  });
  await exam.happens(exam.hurrying(isOver), spec.patienceMs);
}

function causeOf(count: number, { code }: SqlError): string {
  return count === 1
    ? `It gave the event up at the first error ${code}. Only a unique violation (23505) means a duplicate. ${FIXES.keepFailed}`
    : `It gave the event up after ${counted(count, "attempt")}. Retry without a limit, or put it in a dead-letter table or topic and name that. Spring Kafka's default error handler drops an event after ten.`;
}

const refusedAt = (place: Place, error: SqlError, times: number): Round => ({
  when: `after Postgres refused its ${describePlace(place)} with ${error.code}${times > 1 ? ", try after try" : ""}`,
  async play(exam): Promise<Miss | undefined> {
    const { point } = place;
    const { all, middle } = await exam.script.burst();
    // The tries of several events would be counted together.
    const events = point.namesEvents || times === 1 ? all : [middle];
    const event = point.namesEvents ? middle.id : undefined;
    await using refusal = await WriteRefusal.arm(exam.db, { ...place, ...error, event, times });
    await exam.feed.offer(events);
    const wasRefused = condition(`Postgres has refused it with ${error.code}`, async () => (await refusal.count()) > 0);
    const miss = await exam.misses(wasRefused, describePlace(place), events);
    if (miss) return miss;

    const waitOut = () => outlast(exam, refusal, middle, times);
    const fault = await exam.run.inject(operation("refused-write", describePlace(place), waitOut, wasRefused));
    await refusal.lift();
    const count = await refusal.count();
    await fault.prove(condition(`it did so ${counted(count, "time")}`, () => count > 0));
    this.cause = causeOf(count, error);
    if (count < times && (await exam.feed.owed()) > 0) {
      exam.run.claim(
        `it tried only ${counted(count, "time")} within --patience, so no higher limit on its tries was tested`,
        true,
      );
    }
    return undefined;
  },
});

const nothingToRefuse: Round = {
  when: "with no fault",
  play({ run }) {
    run.claim("it writes nothing to Postgres, so nothing was refused", true);
    return Promise.resolve(undefined);
  },
};

/** A transaction fails as a whole wherever it is refused, so `longAt` picks only some places to refuse many times. */
const refusing = (name: string, what: string, error: SqlError, longAt: (places: Place[]) => Place[]): Window => ({
  name,
  shows: `When Postgres refuses each write and commit with ${what}, once or for many tries, it keeps the event.`,
  fixes: { missing: FIXES.keepFailed, duplicate: FIXES.inbox },
  mayInjectNothing: true,
  rounds({ lesson }) {
    const places = placesOf(lesson);
    if (places.length === 0) return [nothingToRefuse];
    const often = places.filter(({ nth }) => nth === 1);
    return [
      ...places.map((place) => refusedAt(place, error, 1)),
      ...longAt(often).map((place) => refusedAt(place, error, MANY_TRIES)),
    ];
  },
});

const writes = (places: Place[]) => places.filter(({ moment }) => moment === "write");

export const readOnly = refusing(
  "read-only",
  "a read-only error",
  { code: "25006", message: "cannot execute this in a read-only transaction" },
  (places) => writes(places).slice(0, 1),
);

export const deadlock = refusing("deadlock", "a deadlock", { code: "40P01", message: "deadlock detected" }, (places) =>
  writes(places).slice(-1),
);

export const serializationFailure = refusing(
  "serialization-failure",
  "a serialization failure",
  { code: "40001", message: "could not serialize access due to concurrent update" },
  (places) => places.filter(({ moment }) => moment === "commit"),
);
