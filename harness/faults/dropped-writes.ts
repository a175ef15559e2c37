import type { FrameSide } from "../runtime/tap/calls.js";
import type { Tap } from "../runtime/tap/tap.js";
import type { Fault } from "./fault.js";
import { intercept } from "./intercept.js";

/** A pool has several connections, and a client that times out opens another. */
const MOST_CONNECTIONS = 16;

/**
 * Drops the next write on each connection, or its acknowledgement, with all that follows there. Healing closes those
 * connections, so nothing comes late.
 */
export function dropWrites(tap: Tap, of: FrameSide): Fault {
  const { writes, receipts = writes } = tap.types;
  const drop = () => intercept(tap, { of, type: of === "request" ? writes : receipts, action: "drop" });
  const first = drop();
  const drops = [first, ...Array.from({ length: MOST_CONNECTIONS - 1 }, drop)];
  return {
    ...first,
    name: `lost-${of}`,
    async inject() {
      for (const each of drops) await each.inject();
    },
    async heal() {
      // The unused ones go first, or they would catch the client as it comes back.
      for (const each of drops.toReversed()) await each.heal();
    },
  };
}
