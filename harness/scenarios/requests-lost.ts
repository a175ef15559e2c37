import type { Send } from "../app/publisher/send.js";
import { dropWrites } from "../faults/dropped-writes.js";
import type { Run } from "../runner/run.js";
import type { Tap } from "../runtime/tap/tap.js";
import { sum } from "../support/numbers.js";
import { condition, happens } from "../support/wait.js";
import type { Scenario } from "./scenario.js";
import type { Sender } from "./sender.js";

/** A client may retry each after a random pause. Twelve then come back in order once in some 10^8 runs. */
const LOST_REQUESTS = 12;
/** A client that has written nothing more by then is waiting for an answer first. */
const NEXT_WRITE_MS = 2000;

export const writesSeen = (tap: Tap): Promise<number> =>
  tap.seen().then(({ request }) => sum(tap.types.writes.map((type) => request[type] ?? 0)));

/** Sends one by one, so that each is a request of its own, until the client has written nothing for this long. */
export async function sendInTurn(run: Run, tap: Tap, sender: Pick<Sender, "send">, withinMs: number): Promise<Send[]> {
  const writtenBefore = await writesSeen(tap);
  const sends: Send[] = [];
  for (let isWritten = true; isWritten && sends.length < LOST_REQUESTS;) {
    const count = sends.push(sender.send());
    const wanted = condition("the tap has seen it", async () => (await writesSeen(tap)) >= writtenBefore + count);
    isWritten = await happens(run.until(wanted, { withinMs }));
  }
  return sends;
}

/** `lingerMs` is how long the producer holds an event back for a batch. */
export const requestsLost = (lingerMs = 0): Scenario => ({
  name: "requests-lost",
  shows: "Requests for one key are lost in flight, and later ones follow at once.",
  threatens: ["ordered", "no-duplicates"],
  control: "kafka/reply-lost/in-flight-reorder",
  needsTap: true,
  async story(run, trial) {
    const tap = await run.startTap();
    await trial.begin();
    const { sender } = trial;
    const storedBefore = await run.topic.storedCount();
    const fault = await run.inject(dropWrites(tap, "request"));
    const sends = await sendInTurn(run, tap, sender, lingerMs + NEXT_WRITE_MS);
    await fault.prove(condition("no event was stored", async () => (await run.topic.storedCount()) === storedBefore));
    await fault.heal();
    await trial.settle(...sends, sender.send(), sender.send(), sender.send());
    await trial.finish();
  },
});
