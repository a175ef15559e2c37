/** The values that a setting takes. Only what `read` gives back is ever printed or handed to a server. */
export interface ValueKind {
  /** Completes "must be …". */
  expects: string;
  /** The value as the server would use it, or undefined if the server would refuse it. */
  read(text: string): string | undefined;
}

export interface Behaviour {
  kind: ValueKind;
  /** The server's own default. Settings that have one here are always shown. */
  default?: string;
}

export type Behaviours = Record<string, Behaviour | undefined>;

export const takes = (kind: ValueKind, fallback?: string | number): Behaviour => ({
  kind,
  default: fallback?.toString(),
});

/** Several settings of one kind whose defaults decide nothing. */
export const all = (kind: ValueKind, keys: string): Behaviours =>
  Object.fromEntries(
    keys
      .trim()
      .split(/\s+/)
      .map((key) => [key, takes(kind)]),
  );

const matching = (expects: string, pattern: RegExp): ValueKind => ({
  expects,
  read: (text) => (pattern.test(text) ? text : undefined),
});

export const atLeast = (least: number): ValueKind => ({
  expects: `a whole number, at least ${least}`,
  read: (text) => (/^[+-]?\d{1,19}$/.test(text) && BigInt(text) >= least ? BigInt(text).toString() : undefined),
});

export const whole: ValueKind = {
  expects: "a whole number",
  read: (text) => (/^[+-]?\d{1,19}$/.test(text) ? BigInt(text).toString() : undefined),
};
export const count = atLeast(0);
export const positive = atLeast(1);
export const decimal = matching("a number", /^-?\d{1,19}(\.\d{1,19})?$/);

export const releaseNumber = matching("a version such as 4.1.1", /^\d{1,3}(\.\d{1,3}){0,2}$/);

export const zoneList: ValueKind = {
  expects: "a zone for each node, such as a,b,c",
  read: (text) => matching("", /^\/?[\w.-]{1,63}(,\/?[\w.-]{1,63}){0,999}$/).read(text.replaceAll(", ", ",")),
};

export const oneOf = (...choices: string[]): ValueKind => ({
  expects: `one of ${choices.join(", ")}`,
  read: (text) => choices.find((choice) => choice === text),
});

export const anyCase = (kind: ValueKind): ValueKind => ({ ...kind, read: (text) => kind.read(text.toLowerCase()) });

export const trueOrFalse = anyCase(oneOf("true", "false"));
export const yesOrNo = anyCase(oneOf("yes", "no"));

export const cleanupPolicy: ValueKind = {
  expects: "delete, compact or both",
  read: (text) => matching("", /^(delete|compact)(,(delete|compact))?$/).read(text.replaceAll(" ", "")),
};
export const offsetReset = matching(
  "earliest, latest, none or by_duration:…",
  /^(earliest|latest|none|by_duration:P[\dDTHMS.]{2,30})$/,
);

export const memory = anyCase(matching("a size such as 128mb", /^\d{1,19}([kmg]b?|b)?$/));
export const savePoints = matching(
  'pairs of seconds and changes, or ""',
  /^(\d{1,10} \d{1,10}( \d{1,10} \d{1,10}){0,50})?$/,
);

/** A `memory` value in bytes. */
export function bytesOf(size: string): number {
  const [, digits = "0", unit = "", binary] = /^(\d+)([kmg]?)(b?)$/.exec(size) ?? [];
  return Number(digits) * (binary ? 1024 : 1000) ** (unit ? "kmg".indexOf(unit) + 1 : 0);
}

/** What every cluster's layout has. */
export const LAYOUT: Behaviours = {
  nodes: takes(positive),
  persistent: takes(trueOrFalse),
  producers: takes(positive),
  version: takes(releaseNumber),
  zones: takes(zoneList),
  "metadata-zones": takes(zoneList),
};
