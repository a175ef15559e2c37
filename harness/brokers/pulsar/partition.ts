import { identify } from "../../clients/event.js";
import { parsePosition } from "../../clients/pulsar-client/position.js";
import type { StoredEvent } from "../../cluster/cluster.js";
import { payloadsInBatch } from "./batch.js";
import { allowing, Refusal, type Answer, type Method } from "./http.js";
import type { PulsarProbe } from "./probe.js";

export interface SubscriptionStats {
  type: string;
  msgBacklog: number;
  unackedMessages: number;
  earliestMsgPublishTimeInBacklog: number;
  consumers: { consumerName: string; msgOutCounter: number; unackedMessages: number }[];
}

export interface Stats {
  ownerBroker: string;
  backlogSize: number;
  subscriptions: Record<string, SubscriptionStats | undefined>;
}

export interface InternalStats {
  numberOfEntries: number;
  lastConfirmedEntry: string;
  ledgers: { ledgerId: number; entries: number; offloaded: boolean }[];
  cursors: Record<string, { markDeletePosition: string; individuallyDeletedMessages: string } | undefined>;
  compactedLedger: { ledgerId: number; entries: number };
}

/** The broker lists no entries for the ledger that it is writing. */
export function ledgersOf({ ledgers, lastConfirmedEntry }: InternalStats): InternalStats["ledgers"] {
  const last = parsePosition(lastConfirmedEntry);
  return ledgers.map((ledger) => (ledger.ledgerId === last.ledger ? { ...ledger, entries: last.entry + 1 } : ledger));
}

/** The last position that compaction has covered, once it has run. */
export const horizonOf = ({ cursors, compactedLedger }: InternalStats): string | undefined =>
  compactedLedger.ledgerId < 0 ? undefined : cursors.__compaction?.markDeletePosition;

/** The broker's words when every bookie that should have a ledger, or an entry, has answered that it doesn't. */
const GONE = /Message id not found|No such entry/;

const BATCH_SIZE = "X-Pulsar-num-batch-message";

const marksAborted = (headers: Answer["headers"]): boolean => headers.get("X-Pulsar-txn-aborted") === "true";

/** One partition, or a topic that has none, in the broker's admin API. */
export class Partition {
  constructor(
    /** As in `tenant/namespace/topic-partition-0`. */
    readonly path: string,
    private readonly probe: PulsarProbe,
  ) {}

  call(method: Method, operation: string, body?: unknown): Promise<Answer> {
    return this.probe.call(method, `/admin/v2/persistent/${this.path}/${operation}`, body);
  }

  get<T>(operation: string): Promise<T> {
    return this.probe.get(`/admin/v2/persistent/${this.path}/${operation}`);
  }

  stats<T extends Stats = Stats>(query = ""): Promise<T> {
    return this.get(`stats?getPreciseBacklog=true${query}`);
  }

  internalStats(): Promise<InternalStats> {
    return this.get("internalStats");
  }

  /** A subscription that is already there is left as it is. */
  async subscribeFromEarliest(subscription: string, query = ""): Promise<void> {
    await this.call("PUT", `subscription/${subscription}${query}`, { ledgerId: -1, entryId: -1 }).catch(allowing(409));
  }

  async isAborted(position: string): Promise<boolean> {
    return marksAborted((await this.entryAt(position)).headers);
  }

  /**
   * The position of the last message that a reader gets from this entry. There is none if the entry is a marker, was
   * aborted, or is gone from every bookie.
   */
  async lastMessageIn(position: string): Promise<string | undefined> {
    try {
      const { headers } = await this.entryAt(position);
      if (headers.has("X-Pulsar-marker-type") || marksAborted(headers)) return undefined;
      // A broker says this of committed entries too, until it has recovered a topic's transactions.
      if (headers.get("X-Pulsar-txn-uncommitted") === "true") throw new Error(`${position} is not yet readable`);
      const batchSize = headers.get(BATCH_SIZE);
      return batchSize ? `${position}:${Number(batchSize) - 1}` : position;
    } catch (error) {
      if (error instanceof Refusal && GONE.test(error.answer)) return undefined;
      throw error;
    }
  }

  /** No bookie has this entry any more. */
  isGone(position: string): Promise<boolean> {
    return this.entryAt(position).then(
      () => false,
      (error: unknown) => error instanceof Refusal && GONE.test(error.answer),
    );
  }

  async messagesAt(position: string): Promise<Omit<StoredEvent, "partition">[]> {
    const { headers, bytes, text } = await this.entryAt(position);
    if (!headers.has(BATCH_SIZE)) return [{ ...identify(text), position }];
    return payloadsInBatch(bytes).map((payload, at) => ({ ...identify(payload), position: `${position}:${at}` }));
  }

  private entryAt(position: string): Promise<Answer> {
    const { ledger, entry } = parsePosition(position);
    return this.call("GET", `ledger/${ledger}/entry/${entry}`);
  }
}
