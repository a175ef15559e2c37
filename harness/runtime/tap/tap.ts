import type { Caller } from "../../support/lines.js";
import type { Tally, TapCalls } from "./calls.js";
import type { WireProtocol } from "./framing.js";
import { tapServer, type NewFraming } from "./server.js";

/** Sits on clients' links, and tells their requests and replies apart. */
export class Tap {
  constructor(
    /** The links, in words. */
    readonly target: string,
    readonly types: Pick<WireProtocol, "writes" | "receipts" | "transactionEnd">,
    readonly call: Caller<TapCalls>,
    private readonly close: () => void | Promise<void>,
  ) {}

  /** Throws if any bytes could not be framed, since the counts may then be short. */
  async seen(): Promise<Tally["seen"]> {
    const { seen, unframed } = await this.call("tally", {});
    if (unframed !== undefined) throw new Error(`the tap could not frame a connection: ${unframed}`);
    return seen;
  }

  /** A request that it still holds is never delivered. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }
}

/** For a server in this process. Its clients must dial the port that this gives. */
export async function tapHere(target: string, targetPort: number, framing: NewFraming, types: Tap["types"]) {
  const server = tapServer(framing);
  const [port = targetPort] = await server.open({ targetPorts: [targetPort], names: undefined });
  const call: Caller<TapCalls> = async (method, params) => (await server[method](params as never)) as never;
  return { port, tap: new Tap(target, types, call, () => server.close()) };
}
