import { holdRequest, type Experiment, type Run } from "../../harness/index.js";

/**
 * The client's connection breaks under a write, which it sends again. With `isOvertaken` the first one arrives only after
 * a later event. Pulsar rules that out: it lets the producer back in only once it has closed the old connection.
 */
const writeArrivesLate = (isOvertaken: boolean) => async (run: Run) => {
  const tap = await run.startTap();
  const publisher = await run.startApplication();
  await publisher.publish(1);
  const late = holdRequest(tap, tap.types.writes);
  const fault = await run.inject(late);
  const send = publisher.send();
  await run.until(late.struck);
  if (isOvertaken) await send.acked().then(() => publisher.publish(1));
  await fault.heal();
  await fault.prove(late.answeredLate);
  await send.acked();
  await run.finish();
};

export const lateRequest = ({ isOvertaken = false } = {}): Experiment => ({
  name: "late-request",
  shows: "A write that is still on its way when its connection breaks is stored too, beside the client's second try.",
  expect: ["duplicate-event", "duplicate-effect"],
  story: writeArrivesLate(isOvertaken),
});

export const lateRequestDeduplicated = ({ isOvertaken = false } = {}): Experiment => ({
  name: "late-request-deduplicated",
  shows: "A broker that recognises a repeat stores one of the two, whichever comes first.",
  expect: [],
  twin: "late-request",
  story: writeArrivesLate(isOvertaken),
});
