// A verdict on a library is worth only as much as its driver, so these cases try the driver itself.
import type { Publisher } from "../app/publisher/publisher.js";
import type { AppEvent } from "../clients/event.js";
import { dropWrites } from "../faults/dropped-writes.js";
import type { Run } from "../runner/run.js";
import { condition, happens, within } from "../support/wait.js";
import type { Defendant, LibraryTrial } from "./trial.js";

const ANSWER_MS = 30_000;
/** A driver that acknowledges without waiting for the broker has done so by then. */
const SILENCE_MS = 500;

const answered = <T>(run: Run, call: string, answer: Promise<T>): Promise<T> =>
  within(`the driver has answered "${call}"`, answer, { withinMs: ANSWER_MS, signal: run.signal });

const strictly = async ({ client }: Defendant) => ({ ...(await client()), isStrict: true });

/** They catch a wrong encoding, hand-made JSON and a limit on the length of a line. */
const awkwardEvents = (run: Run): AppEvent[] => [
  run.event({ value: 'naïve ✓ 𝄞 "quoted" \\ \n' }),
  run.event({ padding: "x".repeat(100_000) }),
  run.event(),
];

const STORES = "what the driver acknowledges is stored";
const WAITS = "the driver acknowledges nothing that the broker never got";

async function waitsForBroker(run: Run, publisher: Publisher): Promise<void> {
  const fault = await run.inject(dropWrites(await run.startTap(), "request"));
  const send = publisher.send();
  await fault.prove();
  await happens(send.ended(SILENCE_MS));
  await answered(run, "ping, while a send is open", publisher.ping());
  run.claim(WAITS, !send.isAcked);
  await fault.heal();
  await answered(run, "send", send.ended(Infinity));
}

const producer: LibraryTrial = {
  name: "self-test-producer",
  role: "producer",
  shows: "The driver keeps to the protocol, sends payloads unchanged, and acknowledges only what the broker has.",
  bite: WAITS,
  async story(run, defendant) {
    await run.startTap();
    const publisher = await answered(run, "open", run.startPublisher({ client: await strictly(defendant) }));
    for (const event of awkwardEvents(run)) {
      const result = await answered(run, "send", publisher.send(event).ended(Infinity));
      if ("error" in result) throw new Error(`the driver failed a send with no fault: ${result.error}`);
    }
    const stores = (await run.topic.storedCount()) >= 3;
    run.claim(STORES, stores);
    if (stores) await waitsForBroker(run, publisher);
    else run.claim(WAITS, false);
    await answered(run, "close", publisher.client.call("close", {}));
    await run.stopApplication();
    await run.finish();
  },
};

const DELIVERS = "the driver delivers every event, and its progress reaches the broker";

const consumer: LibraryTrial = {
  name: "self-test-consumer",
  role: "consumer",
  shows: "The driver keeps to the protocol, delivers each payload once and unchanged, and records its progress.",
  handling: {},
  loadIsFault: true,
  bite: DELIVERS,
  async story(run, defendant) {
    await defendant.court.prepareGroup?.(run.topic);
    const starting = answered(run, "open", run.startWorker({ client: await strictly(defendant) }));
    const [worker, publisher] = await Promise.all([starting, run.startPublisher()]);
    const events = await publisher.publish(awkwardEvents(run));
    const isApplied = (event: AppEvent) => run.crew.visitors(event, "committed").length > 0;
    const done = condition(DELIVERS, async () => events.every(isApplied) && (await run.topic.lag()) === 0);
    run.claim(DELIVERS, await happens(run.until(done, { withinMs: ANSWER_MS })));
    await answered(run, "close", worker.stop());
    await run.finish();
  },
};

export const SELF_TESTS: LibraryTrial[] = [producer, consumer];
