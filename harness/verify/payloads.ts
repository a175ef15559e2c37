import { z } from "zod";
import { encodeEvent, type AppEvent } from "../clients/event.js";
import { messageOf, UsageError } from "../support/errors.js";
import { onlyFields, refuseUnless } from "../support/fields.js";
import { abridge } from "../support/words.js";
import { eventsNamedIn, idFormsOf, numberOf } from "./event-ids.js";

/** What a template's placeholders stand for, and what a payload module is given. */
export const fieldsOf = ({ id, key, seq }: AppEvent) => ({
  ...idFormsOf(id),
  key,
  keyNumber: numberOf(key),
  sequence: seq,
  timestamp: new Date().toISOString(),
});

export type PayloadFields = ReturnType<typeof fieldsOf>;

/** What a payload module returns. */
export interface PayloadParts {
  bytes: string | Uint8Array;
  /** The event's own by default. */
  key?: string;
  headers?: Record<string, string>;
}

/** Gives an event the shape that the user's service expects. */
export type Payloads = (event: AppEvent) => Promise<{ payload: string; envelope?: AppEvent["envelope"] }>;

const SAMPLE: AppEvent = { id: "E4321", key: "order-1", seq: 1 };
const PLACEHOLDER = /\{\{\s*(\w+)\s*\}\}/g;
const LARGEST_PAYLOAD = 500_000;
const listed = (fields: object): string =>
  Object.keys(fields)
    .map((name) => `{{${name}}}`)
    .join(", ");

/** `where` names the template in the error for an unknown placeholder. */
export function filledIn(template: string, event: AppEvent, where: string): string {
  const fields = fieldsOf(event);
  return template.replace(PLACEHOLDER, (placeholder, name: string) => {
    if (Object.hasOwn(fields, name)) return String(fields[name as keyof PayloadFields]);
    throw new UsageError(`${where}: ${abridge(placeholder)} is unknown. Use ${listed(fields)}.`);
  });
}

export const defaultPayloads: Payloads = (event) => Promise.resolve({ payload: encodeEvent(event) });

export function payloadsFromTemplate({ path, content }: { path: string; content: string }): Payloads {
  const render = (event: AppEvent) => filledIn(content.trim(), event, path);
  if (eventsNamedIn(render(SAMPLE))[0] !== SAMPLE.id) {
    throw new UsageError(
      `${path} must carry the event's id: put one of ${listed(idFormsOf(SAMPLE.id))} in it, with no letter or digit touching it and nothing like "E1" before it.`,
    );
  }
  return (event) => Promise.resolve({ payload: render(event) });
}

const partsShape = onlyFields<PayloadParts>({
  bytes: z.custom<string | Uint8Array>((bytes) => typeof bytes === "string" || ArrayBuffer.isView(bytes), {
    error: "give a string, a Buffer or a Uint8Array",
  }),
  key: z.string().optional(),
  headers: z.record(z.string(), z.string()).optional(),
});

/** `make` is the module's default export. It is tried at once, so that a mistake in it starts no server. */
export async function payloadsFromModule(path: string, make: unknown): Promise<Payloads> {
  if (typeof make !== "function") {
    throw new UsageError(`${path} must have a function as its default export: (event) => ({ key, headers, bytes })`);
  }
  const payloads: Payloads = async (event) => {
    let parts: unknown;
    try {
      parts = await (make as (fields: PayloadFields) => unknown)(fieldsOf(event));
    } catch (error) {
      throw new UsageError(`${path} failed for ${event.id}: ${messageOf(error)}`);
    }
    refuseUnless(partsShape, parts, `what ${path} returns`);
    const { bytes, key = event.key, headers } = parts as PayloadParts;
    const content = Buffer.from(bytes);
    if (content.length > LARGEST_PAYLOAD) throw new UsageError(`${path} returns a payload over the limit of 500 KB`);
    return { payload: content.toString(), envelope: { key, headers, bytes: content.toString("base64") } };
  };
  await payloads(SAMPLE);
  return payloads;
}

/** What a service may store as the event's id: a bare form, or one with the payload's affixes, as in `pay_E1`. */
export function storedNamesOf({ id, payload = "", envelope }: AppEvent): string[] {
  const text = [payload, ...Object.values(envelope?.headers ?? {})].join('"');
  const words = [/[\w.-]+/g, /[^"]+/g].flatMap((word) => text.match(word) ?? []);
  return [...Object.values(idFormsOf(id)).map(String), ...words.filter((word) => eventsNamedIn(word)[0] === id)];
}
