import type { Socket } from "node:net";
import type { FrameSide } from "./calls.js";
import { Cutter, type FrameSink } from "./cutter.js";
import type { Framing, Head } from "./framing.js";
import type { Trap, Traps } from "./traps.js";

/** Behind a held frame the sender is read on, so that its leaving is seen, but only up to this. */
const MOST_HELD = 64 * 1024 ** 2;

/** A server may discard what it has not yet handled when a connection closes, so a late request's waits for its answer. */
const LINGER_MS = 10_000;

/** How many frames of each exchange have begun. */
type Exchanges = ReadonlyMap<string, number>;

interface Held {
  pieces: Buffer[];
  size: number;
  trap: Trap;
  before: Exchanges;
}

/** One direction of a tapped connection. */
class Flow implements FrameSink {
  readonly exchanges = new Map<string, number>();
  onBegin: (() => void) | undefined;
  /** The other direction. */
  opposite: Flow | undefined;
  private type = "";
  private held: Held | undefined;
  private isDiscarding = false;
  private hasSenderLeft = false;

  constructor(
    private readonly of: FrameSide,
    private readonly sender: Socket,
    private readonly receiver: Socket,
    private readonly traps: Traps,
    private readonly onDelivery: (held: Held) => void,
  ) {}

  start(framing: Framing): void {
    const { sender, receiver } = this;
    const cutter = new Cutter(() => framing[this.of](), this);
    sender.on("data", (chunk: Buffer) => {
      receiver.cork();
      cutter.push(chunk);
      receiver.uncork();
      if (receiver.writableNeedDrain || (this.held?.size ?? 0) > MOST_HELD) sender.pause();
    });
    receiver.on("drain", () => sender.resume()).on("close", () => sender.resume());
    // An error is followed by "close".
    sender.on("error", () => undefined);
    sender.on("close", () => {
      cutter.releaseHead();
      this.hasSenderLeft = true;
      if (!this.held) receiver.end();
    });
  }

  begin(head: Head): void {
    const { type, exchange } = head;
    this.type = type;
    this.traps.count(this.of, head);
    // Nobody would miss a frame that is going nowhere.
    const wouldPass = !this.held && !this.isDiscarding && this.receiver.writable;
    const trap = wouldPass ? this.traps.offer(this.of, head) : undefined;
    if (trap) this.spring(trap, type);
    if (exchange !== undefined) this.exchanges.set(exchange, (this.exchanges.get(exchange) ?? 0) + 1);
    this.onBegin?.();
  }

  bytes(piece: Buffer): void {
    if (this.held) {
      this.held.pieces.push(piece);
      this.held.size += piece.length;
    } else if (!this.isDiscarding && this.receiver.writable) this.receiver.write(piece);
  }

  end(): void {
    const { trap } = this.held ?? {};
    if (!trap) {
      if (this.of === "request" && !this.isDiscarding) this.traps.requestPassed(this.type);
    } else if (trap.sighting.caught === undefined) {
      trap.sighting.caught = this.type;
      if (trap.interception.hangsUp) this.sender.destroy();
    }
  }

  unframed(why: string): void {
    this.traps.unframed ??= `in a ${this.of}, ${why}`;
  }

  private spring(trap: Trap, type: string): void {
    if (trap.interception.action === "hold") {
      this.held = { pieces: [], size: 0, trap, before: new Map(this.exchanges) };
      trap.undo = () => this.deliver();
      trap.holding = {
        cut: () => {
          [this.held, this.isDiscarding, trap.holding] = [undefined, true, undefined];
          trap.undo = () => this.cut();
        },
        loseReply: () => {
          if (this.opposite) this.opposite.isDiscarding = true;
          this.deliver();
          trap.undo = () => this.cut();
        },
      };
      return;
    }
    this.isDiscarding = true;
    trap.sighting.caught = type;
    trap.undo = () => this.cut();
    if (trap.interception.action === "cut") trap.release();
  }

  /** What came before the frame still arrives. */
  private cut(): void {
    this.receiver.end();
    this.sender.destroy();
  }

  private deliver(): void {
    const { held, receiver, hasSenderLeft } = this;
    if (!held) return;
    this.held = held.trap.holding = undefined;
    if (!receiver.writable) {
      held.trap.sighting.isUndeliverable = true;
      this.sender.destroy();
      return;
    }
    receiver.write(Buffer.concat(held.pieces));
    held.trap.sighting.delivery = hasSenderLeft || this.sender.destroyed ? "late" : "in-time";
    this.sender.resume();
    this.onDelivery(held);
  }
}

/** Passes bytes between a client and its server, except where a trap picks a frame. It adds none of its own. */
export function tapConnection(client: Socket, server: Socket, framing: Framing, traps: Traps): void {
  const replies = new Flow("reply", server, client, traps, () => server.destroyed && client.end());
  const requests = new Flow("request", client, server, traps, ({ trap, before }) => {
    if (client.destroyed) setTimeout(() => server.end(), LINGER_MS).unref();
    replies.onBegin = () => {
      // More replies than there were requests before the held one: so it, or one behind it, has been read.
      if (![...replies.exchanges].some(([exchange, count]) => count > (before.get(exchange) ?? 0))) return;
      replies.onBegin = undefined;
      trap.sighting.isAnswered = true;
      if (client.destroyed) server.end();
    };
  });
  requests.opposite = replies;
  requests.start(framing);
  replies.start(framing);
}
