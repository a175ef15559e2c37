import type { AppEvent } from "../clients/event.js";
import { masked } from "../support/masking.js";
import { storedNamesOf } from "./payloads.js";

/** What the user's query showed at its last reading, in terms of our events. */
export class Effects {
  /** A row's event, or its own text if it is no event's. */
  all: string[] = [];
  private readonly eventByName = new Map<string, string>();
  private readonly events = new Set<string>();
  private counts = new Map<string, number>();

  constructor(private readonly ask: () => Promise<string[]>) {}

  expect(event: AppEvent): void {
    this.events.add(event.id);
    for (const name of storedNamesOf(event)) this.eventByName.set(name, event.id);
  }

  async read(): Promise<this> {
    const names = await this.ask();
    this.all = names.map((name) => this.eventByName.get(name) ?? masked(name));
    this.counts = new Map();
    for (const event of this.all) this.counts.set(event, this.count(event) + 1);
    return this;
  }

  count(event: string): number {
    return this.counts.get(event) ?? 0;
  }

  /** The values that are no event's id. */
  get strangers(): string[] {
    return [...this.counts.keys()].filter((event) => !this.events.has(event));
  }

  get hasSurplus(): boolean {
    return this.all.length > this.counts.size || this.strangers.length > 0;
  }
}
