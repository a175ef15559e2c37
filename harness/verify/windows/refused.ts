import { operation } from "../../faults/operation.js";
import { condition } from "../../support/wait.js";
import { counted } from "../../support/words.js";
import { missAt, type Miss } from "../examination.js";
import type { Lesson } from "../lesson.js";
import type { LearnedPoint } from "../points.js";
import { WriteRefusal, type RefusalPlace, type SqlError } from "../refusal.js";
import { quotedSql } from "../steps.js";
import { gaveUpAfter, MANY_TRIES, outlast } from "./many-tries.js";
import { FIXES, type Round, type Window } from "./window.js";

const MOST_ALIKE = 3;

type Place = Pick<RefusalPlace, "moment" | "nth"> & { point: LearnedPoint };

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

function causeOf(count: number, { code }: SqlError): string {
  return count === 1
    ? `It gave the event up at the first error ${code}. Only a unique violation (23505) means a duplicate. ${FIXES.keepFailed}`
    : gaveUpAfter(count);
}

const refusedAt = (place: Place, error: SqlError, times: number): Round => ({
  when: `after Postgres refused its ${describePlace(place)} with ${error.code}${times > 1 ? ", try after try" : ""}`,
  async play(exam): Promise<Miss | undefined> {
    const { point } = place;
    const { all, middle } = await exam.script.burst(point);
    // The tries of several events would be counted together, but there is no telling which event makes a rare write.
    const events = point.namesEvents || point.isRare || times === 1 ? all : [middle];
    const event = point.namesEvents && !point.isRare ? middle.id : undefined;
    await using refusal = await WriteRefusal.arm(exam.db, { ...place, ...error, event, times });
    await exam.feed.offer(events);
    const wasRefused = condition(`Postgres has refused it with ${error.code}`, async () => (await refusal.count()) > 0);
    const miss = await exam.misses(wasRefused, describePlace(place), events);
    if (miss) return missAt(point, miss);

    const waitOut = () => outlast(exam, middle, times, () => refusal.count());
    const fault = await exam.run.inject(operation("refused-write", describePlace(place), waitOut, wasRefused));
    await refusal.lift();
    const count = await refusal.count();
    await fault.prove(condition(`it did so ${counted(count, "time")}`, () => count > 0));
    this.cause = causeOf(count, error);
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
