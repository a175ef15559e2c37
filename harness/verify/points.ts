import type { ServiceEvent, Way } from "./script.js";
import { describePoint, type Write, type WritePoint } from "./writes.js";

/** A kind of write, with what the undisturbed run showed of the events that make it. */
export interface LearnedPoint extends WritePoint, Way {
  /** How often one event makes it. */
  times: number;
  isEachTime: boolean;
  /** It was seen only once, so it may not come again. */
  isRare: boolean;
}

export function learnedPoint(
  point: WritePoint,
  writes: readonly Write[],
  events: readonly ServiceEvent[],
): LearnedPoint {
  const own = writes.filter((write) => describePoint(write) === describePoint(point));
  const named = (
    point.namesEvents ? own : writes.filter((write) => own.some((each) => each.transaction === write.transaction))
  ).flatMap(({ about }) => about);
  const makers = events.filter(({ id }) => named.includes(id));
  const only = <T>(values: T[]) => (new Set(values).size === 1 ? values[0] : undefined);
  const times = Math.floor(own.length / events.length);
  const likelyKeys = times > 0 ? undefined : point.operation === "INSERT" ? "new" : "known";
  return {
    ...point,
    times: Math.max(times, 1),
    isEachTime: times > 0,
    isRare: own.length === 1,
    keys: makers.length > 0 ? only(makers.map(({ seq }) => (seq === 1 ? "new" : "known"))) : likelyKeys,
    input: only(makers.map(({ input }) => input)),
  };
}
