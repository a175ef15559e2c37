// An event's id in the forms that a payload can carry, and the way back from any text that has one.
const UUID_PREFIX = "7e570000-0000-4000-8000-";
/** Fits a Postgres `integer`, and is unlike any count or amount that a short run makes. */
const FIRST_NUMBER = 1_977_300_000;

/** Finds an event's id in any of its forms, in JavaScript and in Postgres. The digits are the event's number. */
export const ID_PATTERN = `(?<![0-9A-Za-z])(?:E|${UUID_PREFIX}0*|${FIRST_NUMBER / 100_000}0*)([1-9][0-9]{0,4})(?![0-9A-Za-z])`;

export const numberOf = (id: string): number => Number(/\d+$/.exec(id)?.[0]);

export const idFormsOf = (id: string) => ({
  eventId: id,
  uuid: UUID_PREFIX + String(numberOf(id)).padStart(12, "0"),
  number: FIRST_NUMBER + numberOf(id),
});

export const eventsNamedIn = (text: string): string[] => [
  ...new Set(Array.from(text.matchAll(new RegExp(ID_PATTERN, "g")), ([, number]) => `E${number}`)),
];

export const keyNumbered = (number: number): string => `order-${number}`;

export const keysNamedIn = (text: string): string[] => text.match(/\border-\d+\b/g) ?? [];
