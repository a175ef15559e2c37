import type { Publisher } from "../app/publisher/publisher.js";
import { Send } from "../app/publisher/send.js";
import { messageOfEvent, type AppEvent } from "../clients/event.js";
import type { SendResult } from "../clients/protocol.js";
import type { Cluster } from "../cluster/cluster.js";
import type { Run } from "../runner/run.js";
import { messageOf } from "../support/errors.js";

/** The producer under test. */
export interface Sender extends Pick<Publisher, "send">, AsyncDisposable {
  hasAborted?: boolean;
  /** It can't have two sends in flight. */
  isSerial?: boolean;
}

export type StartSender<C extends Cluster> = (run: Run<C>) => Promise<Sender>;

/** Several producers that take turns, as the connections of a pool do. Two show all that more would. */
export const pooled = <C extends Cluster>(start: StartSender<C>, size: number): StartSender<C> =>
  size < 2
    ? start
    : async (run) => {
        const pool = [await start(run), await start(run)] as const;
        let turn = 0;
        return {
          send: (event) => pool[turn++ % 2 === 0 ? 0 : 1].send(event),
          async [Symbol.asyncDispose]() {
            for (const each of pool) await each[Symbol.asyncDispose]();
          },
        };
      };

const ABORTS_EVERY = 3;
/** One that is left open holds back every later event for this long. */
const TRANSACTION_TIMEOUT_MS = 10_000;

/** Gives each event a transaction of its own, and aborts every third. It takes one at a time. */
export const inTransactions =
  <C extends Cluster>(start: (run: Run<C>) => Promise<Publisher>): StartSender<C> =>
  async (run) => {
    const publisher = await start(run);
    const { call } = publisher.client;
    let sent = 0;

    async function transact(event: AppEvent, aborts: boolean): Promise<SendResult> {
      await call("begin", { timeoutMs: TRANSACTION_TIMEOUT_MS });
      const [result] = await call("send", { messages: [messageOfEvent(event)] });
      if (!result || "error" in result) throw new Error(result?.error);
      await call(aborts ? "abort" : "commit", {});
      sender.hasAborted ||= aborts;
      return aborts ? { error: "its transaction was aborted on purpose", certain: true } : result;
    }

    const sender: Sender = {
      isSerial: true,
      send(event = run.event()) {
        const aborts = ++sent % ABORTS_EVERY === 0;
        const attempt = transact(event, aborts).catch((error: unknown) => ({
          error: messageOf(error),
          certain: aborts,
        }));
        return new Send(event, attempt, { history: run.history, signal: run.signal }, () => publisher.ping());
      },
      [Symbol.asyncDispose]: () => publisher[Symbol.asyncDispose](),
    };
    return sender;
  };
