import { pathToFileURL } from "node:url";
import {
  SendRefused,
  type AppEvent,
  type ClientSpec,
  type Producer,
  type ProducerModule,
} from "../../brokers/client.js";
import { HistoryAppender, type HistoryHandle } from "../../history/appender.js";
import { messageOf } from "../../support/errors.js";
import { connectToHarness } from "../parent.js";
import { persist, Send, type SendResult } from "./send.js";

let producer: Producer;
let history: HistoryAppender;

async function send(event: AppEvent): Promise<SendResult> {
  try {
    return { place: await producer.send(event) };
  } catch (error) {
    return { error: messageOf(error), certain: error instanceof SendRefused };
  }
}

const publisherProcess = {
  async start({ module, options }: ClientSpec, handle: HistoryHandle): Promise<void> {
    history = new HistoryAppender(handle);
    producer = await ((await import(pathToFileURL(module).href)) as ProducerModule).createProducer(options);
  },
  send,
  /** Gives the reason if it had to stop. */
  async persistInARow(events: readonly AppEvent[]): Promise<string | undefined> {
    try {
      for (const event of events) await persist(event, () => new Send(event, () => send(event), history));
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  },
  requestsWritten: () => producer.requestsWritten?.(),
};

export type PublisherProcess = typeof publisherProcess;

connectToHarness(publisherProcess);
