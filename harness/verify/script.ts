import type { EventFields } from "../app/publisher/events.js";
import type { AppEvent } from "../clients/event.js";
import { keyNumbered } from "./event-ids.js";
import type { ServiceInput, ServiceSpec } from "./service-spec.js";

export interface ServiceEvent extends AppEvent {
  payload: string;
  /** The variable of its topic. */
  input: string;
}

export interface Burst {
  all: ServiceEvent[];
  middle: ServiceEvent;
}

/** Which events make some write. */
export interface Way {
  /** If only the events of new keys do, or only those of known ones. */
  keys?: "new" | "known";
  /** If only one topic's do. */
  input?: string;
}

/** A schema may have to hold a row for each key. */
const KEYS = 100;

/** Makes the events of one run. Where the service reads several topics, they take turns. */
export class Script {
  readonly events: ServiceEvent[] = [];
  private keys = 0;

  constructor(
    private readonly spec: Pick<ServiceSpec, "inputs" | "request">,
    private readonly next: (fields: EventFields) => AppEvent,
  ) {}

  newKey(): string {
    return keyNumbered((this.keys++ % KEYS) + 1);
  }

  async event(key = this.newKey(), input?: ServiceInput): Promise<ServiceEvent> {
    const { events } = this;
    const { inputs, request } = this.spec;
    const { variable, payloads } = input ?? inputs[events.length % inputs.length] ?? inputs[0];
    // No order holds between topics, or between callers.
    const producer = request ? `caller-${events.length + 1}` : inputs.length > 1 ? variable : undefined;
    const event = this.next({ key, producer });
    const rendered = { ...event, ...(await payloads(event)), input: variable };
    events.push(rendered);
    return rendered;
  }

  async eventsFor(keys: readonly string[], input?: ServiceInput): Promise<ServiceEvent[]> {
    const events = [];
    for (const key of keys) events.push(await this.event(key, input));
    return events;
  }

  /** A key and a topic with which an event makes that write. */
  wayTo({ keys, input: variable }: Way = {}): { key: string; input?: ServiceInput } {
    const input = this.spec.inputs.find((each) => each.variable === variable);
    const last = this.events.findLast((event) => !input || event.input === variable);
    return { key: keys === "known" && last ? last.key : this.newKey(), input };
  }

  eventFor(way?: Way): Promise<ServiceEvent> {
    const { key, input } = this.wayTo(way);
    return this.event(key, input);
  }

  /** New keys and known ones, since a service may do different things for each. No key comes twice. */
  async burst(wayOfMiddle?: Way): Promise<Burst> {
    const recent = [...new Set(this.events.map(({ key }) => key).reverse())];
    const { key, input } = this.wayTo(wayOfMiddle);
    const [known = this.newKey(), alsoKnown = this.newKey()] = recent.filter((each) => each !== key);
    const before = await this.eventsFor([this.newKey(), known]);
    const middle = await this.event(key, input);
    return { all: [...before, middle, ...(await this.eventsFor([alsoKnown, this.newKey()]))], middle };
  }
}
