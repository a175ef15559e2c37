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
    return this.keyAt(++this.keys);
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

  /** New keys and known ones, since a service may do different things for each. No key comes twice. */
  async burst(): Promise<Burst> {
    const known = this.keys;
    const [first, second, third] = [this.newKey(), this.newKey(), this.newKey()];
    const keys = [first, this.keyAt(known), second, known > 1 ? this.keyAt(known - 1) : this.newKey(), third];
    const all = await this.eventsFor(keys);
    return { all, middle: all[2] as ServiceEvent };
  }

  private keyAt(count: number): string {
    return keyNumbered(((count - 1) % KEYS) + 1);
  }
}
