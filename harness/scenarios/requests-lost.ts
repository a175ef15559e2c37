import type { Send } from "../app/publisher/send.js";
import { dropWrites } from "../faults/dropped-writes.js";
import { sum } from "../support/numbers.js";
import { condition, happens } from "../support/wait.js";
import type { Scenario } from "./scenario.js";

/** A client may retry each after a random pause. Twelve then come back in order once in some 10^8 runs. */
const LOST_REQUESTS = 12;
/** A client that has written nothing more by then is waiting for an answer first. */
const NEXT_WRITE_MS = 2000;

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
    const written = () => tap.seen().then(({ request }) => sum(tap.types.writes.map((type) => request[type] ?? 0)));
    const [storedBefore, writtenBefore] = [await run.topic.storedCount(), await written()];
    const fault = await run.inject(dropWrites(tap, "request"));
    const sends: Send[] = [];
    // One by one, so that each is a request of its own.
    for (let isWritten = true; isWritten && sends.length < LOST_REQUESTS;) {
      const count = sends.push(sender.send());
      const wanted = condition("the tap has seen it", async () => (await written()) >= writtenBefore + count);
      isWritten = await happens(run.until(wanted, { withinMs: lingerMs + NEXT_WRITE_MS }));
    }
    await fault.prove(condition("no event was stored", async () => (await run.topic.storedCount()) === storedBefore));
    await fault.heal();
    await trial.settle(...sends, sender.send(), sender.send(), sender.send());
    await trial.finish();
  },
});
