import type { StoredEvent } from "../../cluster/cluster.js";
import type { ServiceEvent } from "../script.js";

/** How events reach the service: through its topics, or as HTTP requests. */
export interface Feed {
  /** By the broker or by the service, repeats included. */
  readonly acknowledged: ServiceEvent[];
  /** Completes "the service did nothing with 3 …". */
  readonly debt: string;
  /** How long `hurry` lets the service be. Without it there is nothing to hurry. */
  readonly hurriesAfterMs?: number;

  /** Sends them together. It doesn't wait for the service. */
  offer(events: readonly ServiceEvent[]): Promise<void>;
  /** Sends what `make` gives until one is acknowledged, and returns that one. */
  deliver(make: () => Promise<ServiceEvent>): Promise<ServiceEvent>;
  /** How many the service has not yet confirmed or answered. */
  owed(): Promise<number>;
  /** The service has been seen to wait for events. */
  isJoined(): Promise<boolean>;
  /** Spares the wait for a time-out of the broker's or of a caller's. */
  hurry(): Promise<void>;
  /** The log by which the history judges the events: what the service reads, or what it publishes. */
  finalLog(): Promise<StoredEvent[]>;
}
