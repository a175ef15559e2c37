import { z } from "zod";
import type { Relay } from "../app/pipeline/relay.js";
import type { Tap } from "../runtime/tap/tap.js";
import { refuseUnless } from "../support/fields.js";
import { happens, until } from "../support/wait.js";
import { Missed, type Fault } from "./fault.js";
import { intercept, interceptUntil, type InterceptionFault } from "./intercept.js";
import type { FaultKind } from "./kind.js";
import { STAGE } from "./publisher-crash.js";

const requestType = z.union([z.string(), z.array(z.string())], { error: "give it the type of the request to hold" });
const lateRequest = (type: string | string[]) => ({ of: "request", type, action: "hold", hangsUp: true }) as const;

/** The client's connection breaks with the next request of this type still on its way. Healing lets that arrive. */
export function holdRequest(tap: Tap, type: string | string[]): InterceptionFault {
  // To `intercept` no type means any, and the request that it then held would be a matter of chance.
  refuseUnless(requestType, type, "holdRequest");
  return intercept(tap, lateRequest(type));
}

/** Other faults may have stopped all writes. */
const NEXT_WRITE_MS = 2000;
/** The stage's open transaction must not time out meanwhile. */
const LATE_ANSWER_MS = 1000;

/** Holds the end of one transaction, and lets it arrive between two writes of a later one. */
function holdTransactionEnd(tap: Tap, relay: Relay | undefined): Fault {
  const { transactionEnd } = tap.types;
  if (transactionEnd === undefined) throw new Missed("this broker has no transactions");
  if (!relay) throw new Missed("no stage was running");
  const late = holdRequest(tap, transactionEnd);
  async function deliver(): Promise<void> {
    await late.heal();
    await happens(until(late.answeredLate, { withinMs: LATE_ANSWER_MS }));
  }
  return { ...late, heal: () => relay.halfway(deliver, NEXT_WRITE_MS) };
}

/** Holds a write, or the end of one of the stage's transactions. It arrives just behind a later write, where it can hurt. */
export const holdRequestKind: FaultKind = {
  name: "hold-request",
  group: "requests",
  moreRoles: [STAGE],
  needsTap: true,
  isOptIn: true,
  aim({ tap, supervisor }, role) {
    if (!tap) throw new Error("hold-request needs the tap: call run.startTap() before the clients start");
    if (role === STAGE) return holdTransactionEnd(tap, supervisor.relay);
    const { writes } = tap.types;
    return interceptUntil(tap, lateRequest(writes), { types: writes, withinMs: NEXT_WRITE_MS });
  },
};
