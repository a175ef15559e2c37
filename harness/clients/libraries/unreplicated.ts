import type { KnownDamage } from "./library.js";

export const UNREPLICATED: KnownDamage = {
  trials: ["leader-change"],
  shows: ["lost-event"],
  why: "a send is acknowledged before any other node has the event",
};
