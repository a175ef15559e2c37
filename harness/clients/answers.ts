import { z } from "zod";
import { abridge } from "../support/words.js";
import type { DriverCalls } from "./protocol.js";

/** Many languages write an absent field as null. */
const optional = <T>(schema: z.ZodType<T>) => schema.nullish().transform((value) => value ?? undefined);

const place = { partition: optional(z.string()), position: optional(z.string()) };

/** A failure comes first, so that one which also carries a place is never an acknowledgement. */
const sendResult = z.union([
  z.object({ error: z.string().min(1), certain: z.boolean() }),
  z
    .object({ place: z.object(place), error: z.literal([null, ""]).optional() })
    .transform((sent) => ({ place: sent.place })),
]);

const ANSWERS: Partial<Record<keyof DriverCalls, z.ZodType>> = {
  send: z.array(sendResult),
  receive: z.array(
    z.object({
      ...place,
      receipt: z.number(),
      payload: z.string(),
      deliveryCount: optional(z.number()),
      cumulative: optional(z.boolean()),
    }),
  ),
  acknowledge: z.boolean(),
  reject: z.boolean(),
};

const countOf = (list: unknown): number => (Array.isArray(list) ? list.length : NaN);

export const strayLine = (line: string): string =>
  `printed a line that is not the protocol's, though logs belong on standard error: ${abridge(line, 200)}`;

/** A driver may be anyone's, and its answers become the history. */
export function checkedAnswer(method: keyof DriverCalls, params: object, answer: unknown): unknown {
  const parsed = (ANSWERS[method] ?? z.unknown()).safeParse(answer);
  const isWhole = !("messages" in params) || countOf(answer) === countOf(params.messages);
  if (parsed.success && isWhole) return parsed.data;
  throw new Error(`answered "${method}" against the protocol: ${abridge(JSON.stringify(answer), 200)}`);
}
