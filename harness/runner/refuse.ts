import { z } from "zod";
import { ANOMALY_NAMES, DAMAGE_NAMES } from "../history/anomalies.js";
import { UsageError } from "../support/errors.js";
import { amount, flag, onlyFields, refuseUnless, text } from "../support/fields.js";
import type { Case } from "./case.js";
import { anything, settingsOf } from "./schemas.js";
import { allows } from "./verdict.js";

const code = z.function();

const caseShape = onlyFields<Record<keyof Case, unknown>>({
  id: z.string(),
  name: z.string(),
  shows: z.string(),
  setting: z.string(),
  expect: z.array(z.enum(DAMAGE_NAMES)),
  tolerate: z.partialRecord(z.enum(ANOMALY_NAMES), text).optional(),
  twin: z.string().or(z.array(z.string())).optional(),
  twinIds: z.array(z.string()).optional(),
  noTwin: text,
  bite: text,
  scenario: text,
  loadIsFault: flag,
  recoveryMs: z.number().positive().optional(),
  cluster: z.object({ broker: z.string(), settings: z.object({}), schemas: z.object({}), lay: code }),
  topic: anything,
  producer: anything,
  consumer: anything,
  handling: anything,
  driver: anything,
  library: anything,
  ownConsumer: flag,
  forgetsEvents: flag,
  spoilsCluster: flag,
  windsDown: flag,
  withinMs: amount,
  readings: code.optional(),
  explain: code.optional(),
  story: code,
});

/** `where` names the case in the message. */
export function refuseMalformed(definition: unknown, where: string): asserts definition is Case {
  refuseUnless(caseShape, definition, where);
  const { cluster, ...rest } = definition as Case;
  refuseUnless(settingsOf(cluster), { ...rest, cluster: cluster.settings }, where);
}

/** A case that expects no damage would pass just as well if its fault were harmless, so it needs a control. */
export function refuseUncontrolled(cases: readonly Case[]): void {
  const byId = new Map<string, Case>();
  for (const definition of cases) {
    if (byId.has(definition.id)) throw new UsageError(`Two cases have the id ${definition.id}`);
    byId.set(definition.id, definition);
  }
  for (const { id, expect: expected, tolerate: tolerated, twinIds = [], noTwin, bite } of cases) {
    if (expected.length === 0 && twinIds.length === 0 && !bite) {
      throw new UsageError(`${id} expects no anomaly, so it needs a twin or a bite`);
    }
    if (expected.length === 0 && noTwin) throw new UsageError(`${id} expects no anomaly, so noTwin is not for it`);
    for (const twinId of twinIds) {
      const twin = byId.get(twinId);
      const naming = `${id} names the twin ${twinId}`;
      if (!twin) throw new UsageError(`${naming}, but there is no such case`);
      if (twin.noTwin) throw new UsageError(`${naming}, which says that it has none`);
      if (twin.expect.every((name) => allows({ expected, tolerated }, name))) {
        throw new UsageError(`${naming}, which expects no damage that would fail ${id}`);
      }
    }
  }
}
