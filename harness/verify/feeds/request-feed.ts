import { once } from "node:events";
import { request, type IncomingMessage } from "node:http";
import { getStreamAsBuffer } from "get-stream";
import { recordAttempt, sendEntry } from "../../app/publisher/send.js";
import { contentOf, messageOfEvent } from "../../clients/event.js";
import type { SendResult } from "../../clients/protocol.js";
import type { StoredEvent } from "../../cluster/cluster.js";
import { messageOf } from "../../support/errors.js";
import { masked } from "../../support/masking.js";
import { condition } from "../../support/wait.js";
import { abridge } from "../../support/words.js";
import type { Instance } from "../instance.js";
import { filledIn } from "../payloads.js";
import type { ServiceEvent } from "../script.js";
import type { ServiceSpec } from "../service-spec.js";
import { Feed } from "./feed.js";
import type { FeedContext } from "./topic-feed.js";

const LONGEST_ANSWER = 1024 ** 2;

/** For a service that takes requests and publishes. A 2xx is the acknowledgement, and no request is ever sent again. */
export class RequestFeed extends Feed {
  readonly debt = "unanswered";
  readonly hurriesAfterMs: number;
  /** The last answer that was no 2xx. */
  refusal: { status: number; body: string } | undefined;
  private readonly open = new Map<AbortController, Promise<unknown>>();
  private hasConnected = false;
  private turns = 0;

  constructor(
    private readonly context: FeedContext,
    private readonly spec: ServiceSpec,
    private readonly instances: readonly Instance[],
  ) {
    super();
    this.hurriesAfterMs = spec.holdMs;
  }

  offer(events: readonly ServiceEvent[]): Promise<void> {
    for (const event of events) void this.send(event);
    return Promise.resolve();
  }

  async deliver(make: () => Promise<ServiceEvent>): Promise<ServiceEvent> {
    const { startMs, holdMs, patienceMs } = this.spec;
    const isAcknowledged = async () => {
      const event = await make();
      const result = await this.send(event, startMs + holdMs);
      if ("error" in result) throw new Error(result.error);
      return event;
    };
    return this.context.run.until(condition("the service answers a request with 2xx", isAcknowledged), {
      withinMs: startMs + patienceMs,
    });
  }

  owed(): Promise<number> {
    return Promise.resolve(this.open.size);
  }

  isJoined(): Promise<boolean> {
    return Promise.resolve(this.hasConnected);
  }

  /** The callers give up. */
  async hurry(): Promise<void> {
    for (const giveUp of this.open.keys()) giveUp.abort();
    await Promise.all(this.open.values());
  }

  async finalLog(): Promise<StoredEvent[]> {
    const { traces } = this.context;
    await this.hurry();
    return traces.messages.flatMap((message) =>
      traces.eventsOf(message).map((event) => ({ event, partition: message.partition, position: message.position })),
    );
  }

  private async send(event: ServiceEvent, withinMs?: number): Promise<SendResult> {
    const { traces, history, run } = this.context;
    traces.expect(event);
    const giveUp = new AbortController();
    const timer = withinMs === undefined ? undefined : setTimeout(() => giveUp.abort(), withinMs);
    const attempt = this.post(event, AbortSignal.any([giveUp.signal, run.signal]));
    const recorded = recordAttempt([sendEntry(event)], Promise.all([attempt]), {
      recordAll: (entries) => run.signal.aborted || history.recordAll(entries),
    });
    this.open.set(giveUp, recorded);
    const [result] = (await recorded) as [SendResult];
    clearTimeout(timer);
    if ("place" in result) {
      this.acknowledged.push(event);
      traces.confirmed.add(event.id);
    }
    this.open.delete(giveUp);
    return result;
  }

  /** As a load balancer would, it waits for an instance that listens. */
  private async post(event: ServiceEvent, signal: AbortSignal): Promise<SendResult> {
    const { method = "POST", path = "/" } = this.spec.request ?? {};
    const turn = this.turns++;
    const listens = condition("the service listens on $PORT", () => {
      const serving = this.instances.filter(({ isInService }) => isInService);
      return serving[turn % serving.length]?.dial();
    });
    const socket = await this.context.run.until(listens, { signal, withinMs: Infinity });
    this.hasConnected = true;
    const headers = { "content-type": "application/json", ...event.envelope?.headers };
    const asked = request({
      createConnection: () => socket,
      method,
      path: filledIn(path, event, "--request"),
      headers,
      signal,
    });
    asked.on("error", () => undefined).end(contentOf(messageOfEvent(event)));
    const [answer] = (await once(asked, "response")) as [IncomingMessage];
    const status = answer.statusCode ?? 0;
    const body = await getStreamAsBuffer(answer, { maxBuffer: LONGEST_ANSWER }).then(String, messageOf);
    socket.destroy();
    if (status >= 200 && status < 300) return { place: {} };
    this.refusal = { status, body: abridge(masked(body), 200) };
    return { error: `it answered ${status}`, certain: false };
  }
}
