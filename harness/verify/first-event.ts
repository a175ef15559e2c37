import { describeExit } from "../runtime/node.js";
import { UsageError } from "../support/errors.js";
import { condition } from "../support/wait.js";
import { abridge, duration } from "../support/words.js";
import { MissingTable } from "./database.js";
import { RequestFeed } from "./feeds/request-feed.js";
import type { Sandbox } from "./sandbox.js";
import type { ServiceEvent } from "./script.js";

/** A service that confirms first may yet have tables to make. */
const AFTER_CONFIRMING_MS = 500;
const NOT_READY = 503;
const SEALED = "It can reach only the throwaway servers. To let it reach more, add --reach.";

const quoted = (values: string[]): string =>
  values
    .slice(0, 3)
    .map((value) => `"${abridge(value, 40)}"`)
    .join(", ");

/** A table that is missing may be one that the service makes when it starts. */
async function readTraces({ traces }: Sandbox): Promise<MissingTable | undefined> {
  try {
    await traces.read();
    return undefined;
  } catch (error) {
    if (error instanceof MissingTable) return error;
    throw error;
  }
}

async function isInSomeRow({ db, spec }: Sandbox, { id }: ServiceEvent): Promise<boolean> {
  for (const table of await db.tables()) {
    if (!spec.ignored?.includes(table.name) && (await db.eventsIn(table)).includes(id)) return true;
  }
  return false;
}

function whyNotJoined({ spec }: Sandbox): string {
  const what = spec.request
    ? `listen on $PORT within ${duration(spec.startMs)}`
    : `connect within ${duration(spec.startMs)}: nothing reads $${spec.inputs[0].variable} as $GROUP at $BROKER_URL`;
  return `The command did not ${what}. If it is only slow to start, raise --start-timeout.`;
}

function whyNotApplied({ spec }: Sandbox, seen: { isConfirmed: boolean; hasConnected: boolean }): string {
  if (spec.request && !seen.isConfirmed) {
    return `The service took its first request, and gave no 2xx answer in ${duration(spec.patienceMs)}. If it is only slow, raise --patience.`;
  }
  const did = seen.isConfirmed ? "confirmed its first event" : "joined its group";
  const nothing = spec.effects ? "the --effects query shows no row. Check the query, and" : "it left no row. Check";
  const cause = seen.hasConnected
    ? `${nothing} that it understands the payload (--payload)`
    : "it was never seen connected to $DATABASE_URL";
  return `The service ${did}, but ${cause}. If it is only slow, raise ${seen.isConfirmed ? "--hold and " : ""}--patience.`;
}

/**
 * Starts the service and sees one event through, after which its tables exist and are watched. Whatever stops that is
 * the set-up's fault, and a `UsageError`. Returns how long it took.
 */
export async function applyFirstEvent(sandbox: Sandbox, event: ServiceEvent): Promise<number> {
  const { spec, traces, feed, db } = sandbox;
  const { effects } = traces;
  await readTraces(sandbox);
  if (effects && effects.all.length > 0) {
    throw new UsageError(
      `The --effects query returns rows before any event is sent: ${quoted(effects.strangers)}. It must give one row for each effect, and no others.`,
    );
  }

  const service = await sandbox.startInstance();
  const startedAt = performance.now();
  await feed.offer([event]);
  const seen: { joinedAt?: number; confirmedAt?: number; database?: boolean } = {};
  const refusal = (what: string, isEarly = false) =>
    new UsageError([what, service.lastWords(), ...(isEarly && spec.reachablePorts ? [SEALED] : [])].join("\n"));

  async function look(): Promise<true | UsageError | undefined> {
    const [exit] = service.exits;
    const now = performance.now();
    const since = (moment: number | undefined): number => (moment === undefined ? -1 : now - moment);
    const owed = await sandbox.noteConfirmed();
    if (traces.confirmed.has(event.id)) seen.confirmedAt ??= now;
    if (seen.confirmedAt || (await feed.isJoined())) seen.joinedAt ??= now;
    seen.database ||= (await db.connectionsOf(service.role)) > 0;
    const missingTable = await readTraces(sandbox);

    if (!spec.request || seen.confirmedAt) {
      if (effects ? effects.count(event.id) > 0 : await isInSomeRow(sandbox, event)) return true;
      if (!effects && since(seen.confirmedAt) > AFTER_CONFIRMING_MS && !(await db.isBusy())) return true;
    }
    if (exit) return refusal(`The command exited ${describeExit(exit)} before it had applied an event.`, true);
    if (feed instanceof RequestFeed && owed === 0 && !seen.confirmedAt) {
      const { status = NOT_READY, body = "" } = feed.refusal ?? {};
      if (status !== NOT_READY) {
        return refusal(
          `The service answered its first request with ${status} "${body}". Check --request and --payload.`,
        );
      }
      await feed.offer([event]);
    }
    if (!seen.joinedAt && now - startedAt > spec.startMs) return refusal(whyNotJoined(sandbox), true);
    if (since(seen.confirmedAt) < sandbox.graceMs && since(seen.joinedAt) < spec.patienceMs) return undefined;
    if (missingTable) return refusal(`${missingTable.message} Neither --schema nor the command made it.`);
    if (effects && effects.strangers.length > 0) {
      return new UsageError(
        `The first column of the --effects query must be the event's id. The service was sent ${abridge(event.payload, 200)}, and the query gives ${quoted(effects.strangers)}.`,
      );
    }
    return refusal(
      whyNotApplied(sandbox, { isConfirmed: !!seen.confirmedAt, hasConnected: seen.database ?? false }),
      true,
    );
  }

  const lookOrRefuse = () =>
    look().catch((error: unknown) => (error instanceof UsageError ? error : Promise.reject(error as Error)));
  const withinMs = spec.startMs + spec.patienceMs + sandbox.graceMs;
  const outcome = await sandbox.until(condition("the service applies its first event", lookOrRefuse), withinMs);
  if (outcome instanceof UsageError) throw outcome;
  const tookMs = performance.now() - startedAt;
  await traces.watch();
  return tookMs;
}
