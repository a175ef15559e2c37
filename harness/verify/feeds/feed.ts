import type { StoredEvent } from "../../cluster/cluster.js";
import type { ServiceEvent } from "../script.js";

/** How events reach the service: through its topics, or as HTTP requests. */
export abstract class Feed {
  /** By the broker or by the service, repeats included. */
  readonly acknowledged: ServiceEvent[] = [];
  /** Completes "the service did nothing with 3 …". */
  abstract readonly debt: string;
  /** How long `hurry` lets the service be. Without it there is nothing to hurry. */
  abstract readonly hurriesAfterMs: number | undefined;

  isAcknowledged(event: ServiceEvent): boolean {
    return this.acknowledged.some(({ id }) => id === event.id);
  }

  /** Sends them together. It doesn't wait for the service. */
  abstract offer(events: readonly ServiceEvent[]): Promise<void>;
  /** Sends what `make` gives until one is acknowledged, and returns that one. */
  abstract deliver(make: () => Promise<ServiceEvent>): Promise<ServiceEvent>;
  /** How many the service has not yet confirmed or answered. */
  abstract owed(): Promise<number>;
  /** The service has been seen to wait for events. */
  abstract isJoined(): Promise<boolean>;
  /** Spares the wait for a time-out of the broker's or of a caller's. */
  abstract hurry(): Promise<void>;
  /** The log by which the history judges the events: what the service reads, or what it publishes. */
  abstract finalLog(): Promise<StoredEvent[]>;
}
