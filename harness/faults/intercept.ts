import { z } from "zod";
import type { Interception, Sighting } from "../runtime/tap/calls.js";
import { Tap } from "../runtime/tap/tap.js";
import { flag, onlyFields, refuseUnless } from "../support/fields.js";
import { condition, happens, until, type Condition } from "../support/wait.js";
import { Missed, type Fault } from "./fault.js";

export interface InterceptionFault extends Fault {
  struck: Condition;
  /** After healing: the held request reached the server once its client had gone, and the server replied. */
  answeredLate: Condition;
  /** Whether it has struck by now. */
  hasCaught(): Promise<boolean>;
  /** Closes the connection of what is held, which is then never delivered. */
  cut(): Promise<void>;
}

const name = z.string().min(1);
const interceptionShape = onlyFields<Omit<Interception, "gist">>({
  of: z.enum(["request", "reply"]),
  type: name.or(z.array(name).min(1)).optional(),
  nth: z.int().min(1).optional(),
  action: z.enum(["hold", "drop", "cut"]),
  hangsUp: flag,
}).refine(({ of, action, hangsUp }) => !hangsUp || (of === "request" && action === "hold"), {
  error: "only a held request hangs up",
});

const DONE = { hold: "held", drop: "dropped", cut: "cut the connection at" };

/** Picks one request or reply, and holds it, drops it or cuts there. Healing delivers what is held. */
export const intercept = (tap: Tap, interception: Interception): InterceptionFault => interceptUntil(tap, interception);

/** With `behind`, healing delivers just after the next request of one of those types, if one comes within the time. */
export function interceptUntil(
  tap: Tap,
  interception: Interception,
  behind?: { types: string[]; withinMs: number },
): InterceptionFault {
  refuseUnless(z.instanceof(Tap, { error: "give it what `await run.startTap()` returns" }), tap, "intercept");
  refuseUnless(interceptionShape, interception, "intercept");
  const { of, type, nth = 1, action } = interception;
  const picked = `${of} ${nth}${type === undefined ? "" : ` of type ${[type].flat().join(" or ")}`}`;
  let id: number | undefined;
  const sighting = async (): Promise<Sighting> => (id === undefined ? {} : tap.call("sighting", { id }));

  async function hasStruck(): Promise<true> {
    const { caught } = await sighting();
    const seen = Object.keys((await tap.seen())[of]);
    if (caught !== undefined) return true;
    throw new Error(`it has seen ${seen.length > 0 ? `only ${seen.join(", ")}` : `no ${of}`}`);
  }

  return {
    name: `${action}-${of}`,
    target: tap.target,
    async inject() {
      id = await tap.call("arm", interception);
    },
    landed: condition("the tap is armed", () => id !== undefined),
    struck: condition(`the tap has ${DONE[action]} ${picked}`, hasStruck),
    answeredLate: condition("the server has answered it after its client had gone", async () => {
      const { delivery, isAnswered } = await sighting();
      return delivery === "late" && isAnswered;
    }),
    hasCaught: async () => (await sighting()).caught !== undefined,
    async cut() {
      if (id !== undefined) await tap.call("cut", { id });
    },
    async heal() {
      if (id === undefined) return;
      if (behind && (await sighting()).caught !== undefined) {
        await tap.call("releaseBehind", { id, types: behind.types });
        const isReleased = () => sighting().then(({ delivery, isUndeliverable }) => delivery ?? isUndeliverable);
        await happens(until(condition("it is released", isReleased), behind));
      }
      await tap.call("release", { id });
      if (interception.hangsUp && (await sighting()).isUndeliverable) {
        throw new Missed("the server had closed the connection, so the held request never arrived");
      }
    },
  };
}
