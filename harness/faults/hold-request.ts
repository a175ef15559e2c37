import { z } from "zod";
import type { Tap } from "../runtime/tap/tap.js";
import { refuseUnless } from "../support/fields.js";
import { Missed } from "./fault.js";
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

/** Holds a write, or the end of one of the stage's transactions. It arrives just behind a later write, where it can hurt. */
export const holdRequestKind: FaultKind = {
  name: "hold-request",
  group: "requests",
  moreRoles: [STAGE],
  needsTap: true,
  isOptIn: true,
  aim({ tap }, role) {
    if (!tap) throw new Error("hold-request needs the tap: call run.startTap() before the clients start");
    const { writes, transactionEnd } = tap.types;
    const type = role === STAGE ? transactionEnd : writes;
    if (type === undefined) throw new Missed("this broker has no transactions");
    return interceptUntil(tap, lateRequest(type), { types: writes, withinMs: NEXT_WRITE_MS });
  },
};
