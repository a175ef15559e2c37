import { pathToFileURL } from "node:url";
import { messageOf } from "../support/errors.js";
import { SendRefused, type Client, type ClientModule, type Received } from "./client.js";
import type { DriverCalls, Message, NodeClientSpec, SendResult } from "./protocol.js";

type Served = {
  [Name in keyof DriverCalls]: (
    params: Parameters<DriverCalls[Name]>[0],
  ) => Promise<ReturnType<DriverCalls[Name]>> | ReturnType<DriverCalls[Name]>;
};

/** The driver protocol for one client of a Node library. Its `open` takes the module too. */
export function nodeDriver(): Served {
  let client: Client = {};
  const inHand = new Map<number, Received>();
  let lastReceipt = 0;

  const lacks = (call: string): never => {
    throw new Error(`this client can't ${call}`);
  };
  const done = async (work: Promise<unknown>) => work.then(() => null);
  const delivered = (receipt: number): Received => inHand.get(receipt) ?? lacks(`find the delivery ${receipt}`);
  const onEach = async (receipts: number[], action: "acknowledge" | "reject") => {
    const actions = receipts.map((receipt) => delivered(receipt)[action]);
    await Promise.all(actions.map(async (act) => act?.()));
    return !actions.includes(undefined);
  };

  async function send(message: Message): Promise<SendResult> {
    try {
      return { place: await (client.send?.(message) ?? lacks("send")) };
    } catch (error) {
      return { error: messageOf(error) || "it failed", certain: error instanceof SendRefused };
    }
  }

  return {
    async open(spec) {
      const { module, options } = spec as NodeClientSpec;
      client = await ((await import(pathToFileURL(module).href)) as ClientModule).open(options);
      return null;
    },
    send: ({ messages }) => Promise.all(messages.map(send)),
    ping: () => null,
    receive: async () =>
      (await (client.receive?.() ?? lacks("receive"))).flatMap((received) => {
        const receipt = ++lastReceipt;
        inHand.set(receipt, received);
        return received.deliveries.map((delivery) => ({ receipt, ...delivery }));
      }),
    acknowledge: ({ receipts }) => onEach(receipts, "acknowledge"),
    reject: ({ receipts }) => onEach(receipts, "reject"),
    release({ receipts }) {
      for (const receipt of receipts) {
        delivered(receipt).release?.();
        inHand.delete(receipt);
      }
      return null;
    },
    begin: ({ timeoutMs }) => done(client.begin?.(timeoutMs) ?? lacks("begin")),
    commit: () => done(client.commit?.() ?? lacks("commit")),
    abort: () => done(client.abort?.() ?? lacks("abort")),
    close: () => done(client.close?.() ?? lacks("close")),
  };
}
