import { recordAttempt, sendEntry } from "../../app/publisher/send.js";
import type { Publisher } from "../../app/publisher/publisher.js";
import type { VerifyTarget } from "../../brokers/verify-target.js";
import { messageOfEvent } from "../../clients/event.js";
import type { SendResult } from "../../clients/protocol.js";
import type { StoredEvent, Topic } from "../../cluster/cluster.js";
import { idRanges } from "../../cluster/readings.js";
import type { HistoryWriter } from "../../history/writer.js";
import type { Run } from "../../runner/run.js";
import { groupBy } from "../../support/lists.js";
import { sum } from "../../support/numbers.js";
import { condition, within } from "../../support/wait.js";
import { abridge } from "../../support/words.js";
import type { ServiceEvent } from "../script.js";
import type { Traces } from "../traces.js";
import { Feed } from "./feed.js";

export interface FeedContext {
  run: Run;
  target: VerifyTarget;
  traces: Traces;
  /** The case's own, or one that keeps nothing. */
  history: Pick<HistoryWriter, "recordAll">;
}

const NO_EVENT = "";
const placeKey = ({ partition, position }: { partition?: string; position?: string }) => `${partition} ${position}`;

/** For a service that consumes. */
export class TopicFeed extends Feed {
  readonly debt = "unconfirmed";
  readonly hurriesAfterMs: number | undefined;
  /** A payload may be bytes that don't show their event. */
  private readonly eventAt = new Map<string, string>();
  private readonly publishers = new Map<string, Promise<Publisher>>();

  constructor(
    private readonly context: FeedContext,
    /** By their variables. */
    private readonly topics: ReadonlyMap<string, Topic>,
  ) {
    super();
    const { run, target } = context;
    this.hurriesAfterMs = target.redelivery?.afterMs;
    for (const [variable, topic] of topics) {
      const starting = run.startPublisher({ client: target.producerOf({ cluster: run.cluster, topic }) });
      // The first send reports it.
      starting.catch(() => undefined);
      this.publishers.set(variable, starting);
    }
  }

  offer(events: readonly ServiceEvent[]): Promise<void> {
    for (const event of events) if (event.id !== NO_EVENT) this.context.traces.expect(event);
    return Promise.all(groupBy(events, ({ input }) => input).map((some) => this.store(some))).then(() => undefined);
  }

  /** What is no event, for `offer`. The history has no record of it. */
  static rubbish(like: ServiceEvent, payload: string): ServiceEvent {
    return { ...like, id: NO_EVENT, payload, envelope: like.envelope && { key: like.envelope.key } };
  }

  async deliver(make: () => Promise<ServiceEvent>): Promise<ServiceEvent> {
    const event = await make();
    await this.offer([event]);
    return event;
  }

  async owed(): Promise<number> {
    return sum(await this.onEach((topic) => topic.lag()));
  }

  async storedCount(): Promise<number> {
    return sum(await this.onEach((topic) => topic.storedCount()));
  }

  async isJoined(): Promise<boolean> {
    return sum(await this.onEach((topic) => topic.members().catch(() => 0))) > 0;
  }

  async hurry(): Promise<void> {
    const { run, target } = this.context;
    await this.onEach(async (topic) => target.redelivery?.hurry({ cluster: run.cluster, topic }));
  }

  async finalLog(): Promise<StoredEvent[]> {
    const { run, traces } = this.context;
    const reading = this.onEach((topic) => topic.read({ withText: true }));
    const stored = (await within("the topic is read to its end", reading, run)).flat().flatMap((entry) => {
      const event = this.eventAt.get(placeKey(entry)) ?? traces.eventsOf(entry)[0];
      if (event === undefined)
        throw new Error(`the topic holds something that was not sent to it: ${abridge(entry.event)}`);
      return event === NO_EVENT ? [] : [{ event, partition: entry.partition, position: entry.position }];
    });
    // A service may delete what it has read, and an event that the history can't place would never count as missing.
    const deleted = this.acknowledged.filter(({ id }) => !stored.some(({ event }) => event === id));
    if (deleted.length > 0 && (await this.storedCount()) < this.acknowledged.length) {
      throw new Error(`the broker lost ${idRanges(deleted.map(({ id }) => id))}, which is no fault of the service`);
    }
    run.expire(deleted);
    return stored;
  }

  private onEach<T>(ask: (topic: Topic) => Promise<T>): Promise<T[]> {
    return Promise.all([...this.topics.values()].map(ask));
  }

  /** All for one topic. What fails is sent again, as an outbox would. */
  private async store(events: [ServiceEvent, ...ServiceEvent[]]): Promise<void> {
    const { run, history } = this.context;
    const { client } = await (this.publishers.get(events[0].input) as Promise<Publisher>);
    const recorder: FeedContext["history"] = {
      recordAll: (entries) =>
        history.recordAll(entries.filter((entry) => "event" in entry && entry.event !== NO_EVENT)),
    };
    let left: ServiceEvent[] = events;
    const areStored = async () => {
      const attempt = client.call("send", { messages: left.map(messageOfEvent) });
      const results = await recordAttempt(
        left.map((event) => sendEntry(event)),
        attempt,
        recorder,
      );
      left = left.filter((event, at) => {
        const result = results[at] as SendResult;
        if ("error" in result) return true;
        this.eventAt.set(placeKey(result.place), event.id);
        if (event.id !== NO_EVENT) this.acknowledged.push(event);
        return false;
      });
      const failure = results.find((result) => "error" in result);
      if (failure) throw new Error(failure.error);
      return true;
    };
    await run.until(condition("the broker has stored the events", areStored));
  }
}
