import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { getStreamAsBuffer } from "get-stream";
import { decodeEvent } from "../clients/event.js";
import { tapHere, type Tap } from "../runtime/tap/tap.js";
import { LOOPBACK } from "../runtime/topology.js";
import type { Effect } from "./database.js";
import { framing, routeOf } from "./http-framing.js";

const LARGEST_BODY = 1024 ** 2;
const IDEMPOTENCY_KEY = /idempoten(cy|ce)-?(key|token)$/;

/** A call that took effect. */
export interface Call {
  route: string;
  body: string;
  /** The path and the headers' values, a line each. */
  head: string;
  atEpochMs: number;
}

/** An HTTP provider, such as of payments: a call is final, and no database transaction can take it back. */
export class PaymentService {
  readonly calls: Call[] = [];
  /** It answers this many more calls with 503, and they have no effect. */
  refusalsLeft = 0;
  port = 0;
  private readonly idempotencyKeys = new Set<string>();
  private readonly server = createServer((request, response) => {
    void this.take(request)
      .catch(() => 400)
      .then((status) => response.writeHead(status, { "content-type": "application/json" }).end("{}"));
  });

  static async start(): Promise<PaymentService> {
    const service = new PaymentService();
    await once(service.server.listen(0, LOOPBACK), "listening");
    service.port = (service.server.address() as AddressInfo).port;
    return service;
  }

  get origin(): string {
    return `http://${LOOPBACK}:${this.port}`;
  }

  get url(): string {
    return `${this.origin}/charges`;
  }

  get charges(): Effect[] {
    return this.calls.map(({ body, atEpochMs }) => ({ event: decodeEvent(body).id, atEpochMs }));
  }

  /** Workers that start from now on call it through the tap. */
  async startTap(): Promise<Tap> {
    const { tap, port } = await tapHere("client->payments", this.port, framing, { writes: ["POST"] });
    this.port = port;
    return tap;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.server.closeAllConnections();
    await once(this.server.close(), "close");
  }

  private async take(request: IncomingMessage): Promise<number> {
    const { method = "", url = "", headers } = request;
    const body = (await getStreamAsBuffer(request, { maxBuffer: LARGEST_BODY })).toString();
    if (["GET", "HEAD", "OPTIONS"].includes(method)) return 200;
    if (this.refusalsLeft > 0) {
      this.refusalsLeft--;
      return 503;
    }
    const route = routeOf(`${method} ${url}`);
    const key = Object.entries(headers).find(([name]) => IDEMPOTENCY_KEY.test(name))?.[1];
    // HTTP itself makes a repeat of these two harmless.
    const identity = key
      ? `${route}\n${String(key)}`
      : ["PUT", "DELETE"].includes(method) && `${method} ${url}\n${body}`;
    if (identity) {
      if (this.idempotencyKeys.has(identity)) return 200;
      this.idempotencyKeys.add(identity);
    }
    this.calls.push({ route, body, head: [url, ...Object.values(headers)].join("\n"), atEpochMs: Date.now() });
    return 201;
  }
}
