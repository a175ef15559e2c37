import { Mailbox, type Client, type Received } from "../../../client.js";

/** An application's loop, for a library whose `poll` comes back soon even if there is nothing. */
export function pollingConsumer(poll: () => Promise<Received | undefined>, close: () => unknown): Client {
  const { handle, receive } = new Mailbox();
  const state = { isClosing: false };

  async function consume(): Promise<void> {
    while (!state.isClosing) {
      const received = await poll();
      if (received?.deliveries.length) await handle(received);
    }
  }

  const consuming = consume();
  return {
    receive,
    async close() {
      state.isClosing = true;
      await consuming;
      await close();
    },
  };
}
