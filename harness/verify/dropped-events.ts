import { someOf } from "../support/words.js";
import { NAMELESS, type Mark } from "./marks.js";
import type { ServiceEvent } from "./script.js";

/** How things stood just before an undisturbed run sent an event. */
export interface Sending {
  event: ServiceEvent;
  marks: readonly Mark[];
  confirmed: ReadonlySet<string>;
}

/**
 * The events that left nothing, which no comparison can tell from a loss. A mark that names no event may be any event's
 * that was in hand at the time. `marks` are the final ones, without those of heartbeats.
 */
export function droppedEvents(sendings: readonly Sending[], marks: readonly Mark[]): ServiceEvent[] {
  const sinks = new Set(marks.filter(({ event }) => event === NAMELESS).map(({ name }) => name));
  const namelessIn = (some: readonly Mark[]) =>
    some.filter(({ event, name }) => event === NAMELESS && sinks.has(name)).length;
  return sendings.flatMap(({ event, marks: before }) => {
    const after = sendings.find(({ confirmed }) => confirmed.has(event.id))?.marks ?? marks;
    const hasLeft = marks.some((mark) => mark.event === event.id) || namelessIn(after) > namelessIn(before);
    return hasLeft ? [] : [event];
  });
}

export function describeDropped(dropped: readonly ServiceEvent[]): string {
  const which = dropped.every(({ seq }) => seq > 1) ? ", whose keys it had seen before" : "";
  return `with no fault it left no row, call or message for ${someOf(dropped.map(({ id }) => id))} of the undisturbed run${which}`;
}
