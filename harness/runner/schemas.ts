// A case file's types are stripped unchecked, and a setting that nothing reads would pass as if it had been tested.
import { z } from "zod";
import type { LoadOptions } from "../app/publisher/load.js";
import type { Handling } from "../app/worker/handling.js";
import type { Cluster, ClusterPlan } from "../cluster/cluster.js";
import { amount, flag, onlyFields, text } from "../support/fields.js";
import type { PublisherOptions, WorkerOptions } from "./run-options.js";

const transaction = z.enum(["same-transaction", "own-transaction"]).optional();
const handling = onlyFields<Handling>({
  inbox: transaction,
  progressFirst: flag,
  payment: z.enum(["plain", "idempotency-key"]).optional(),
  sequenceGuard: flag,
  savePosition: transaction,
  rebuild: flag,
  rejectOnce: text,
});

/** Zod's numbers leave out Infinity. */
const limit = z.number().positive().or(z.literal(Infinity)).optional();
export const loadOptions = onlyFields<LoadOptions>({
  eventsPerSecond: limit,
  keys: z.int().min(1).max(1024).optional(),
  largestBatch: z.int().min(1).optional(),
  resends: flag,
  mostAhead: limit,
  mostWaiting: z.int().min(1).optional(),
  mostEvents: limit,
  mostPadding: z.int().min(0).optional(),
});

export const tapSide = z.enum(["broker", "postgres", "payments"]);
export type TapSide = z.infer<typeof tapSide>;

/** Checked by whoever knows more about it. */
export const anything = z.unknown().optional();

/** What a story may give to each of these calls. */
export function optionsOf({ schemas }: ClusterPlan) {
  const producer = schemas.producer.optional();
  const consumer = schemas.consumer.optional();
  return {
    startPublisher: onlyFields<Record<keyof PublisherOptions<Cluster>, unknown>>({
      topic: anything,
      producer,
      client: anything,
    }),
    startWorker: onlyFields<Record<keyof WorkerOptions<Cluster>, unknown>>({
      topic: anything,
      consumer,
      client: anything,
      handling: handling.optional(),
      asReader: flag,
      index: amount,
    }),
  };
}

/** What a case on this plan may set, with the plan's own settings as `cluster`. */
export const settingsOf = ({ schemas }: ClusterPlan): z.ZodType =>
  z.object({ ...schemas, cluster: schemas.cluster ?? anything, handling }).partial();
