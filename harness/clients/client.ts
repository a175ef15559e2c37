// What a module for a Node library implements. node-driver.ts puts the protocol in front of it.
import type { Delivery, Message, Place } from "./protocol.js";

/** Thrown by a producer only when the attempt cannot have been stored. A time-out never is one. */
export class SendRefused extends Error {}

/** The calls of `DriverCalls` that this client has. */
export interface Client {
  send?(message: Message): Promise<Place>;
  receive?(): Promise<Received[]>;
  begin?(timeoutMs: number): Promise<void>;
  commit?(): Promise<void>;
  abort?(): Promise<void>;
  close?(): Promise<void>;
}

export type Incoming = Omit<Delivery, "receipt">;

/** One delivery, or a batch that is confirmed as one. */
export interface Received {
  deliveries: Incoming[];
  acknowledge?: () => Promise<void>;
  reject?: () => Promise<void>;
  release?: () => void;
}

/** The most that a consumer with `batching` hands over at once. */
export const LARGEST_DELIVERY = 1000;

export interface ClientModule {
  /** Resolves once it is connected. An error that it can't recover from is left uncaught, and ends the process. */
  open(options: unknown): Promise<Client>;
}

/** Never rejects. It may take as long as a story holds it, so a consumer keeps its session alive meanwhile. */
export type Handler = (received: Received) => Promise<void>;

/** Libraries push what they get, and the protocol pulls. A handler's call ends when its delivery is released. */
export class Mailbox {
  private readonly waiting: Received[] = [];
  private wake = (): void => undefined;

  readonly handle: Handler = (received) =>
    new Promise((release) => {
      this.waiting.push({ ...received, release });
      this.wake();
    });

  readonly receive = async (): Promise<Received[]> => {
    if (this.waiting.length === 0) await new Promise<void>((resolve) => (this.wake = resolve));
    return this.waiting.splice(0);
  };
}
