import { crashPublisher, dropWrites, type Experiment, type Run } from "../../harness/index.js";

/** The application commits an order and answers its caller. Its publisher then dies with the event on its way. */
const commitThenCrash = (hasOutbox: boolean) => async (run: Run) => {
  const { db } = run;
  const tap = await run.startTap();
  const publisher = await run.startApplication();
  await publisher.publish(1);
  await db.query("CREATE TABLE placed (id text PRIMARY KEY); CREATE TABLE outbox (event jsonb NOT NULL)");

  const event = run.event();
  const lost = await run.inject(dropWrites(tap, "request"));
  await db.query("WITH placed AS (INSERT INTO placed VALUES ($1)) INSERT INTO outbox SELECT $2 WHERE $3", [
    event.id,
    event,
    hasOutbox,
  ]);
  publisher.send(event);
  run.record({ type: "ack", event: event.id });
  await lost.prove();
  await (await run.inject(crashPublisher(publisher))).prove();
  await lost.heal();

  const successor = await run.startPublisher();
  for (const row of await db.query<{ event: typeof event }>("SELECT event FROM outbox")) {
    await successor.persist(row.event);
  }
  await run.finish();
};

export const dualWrites: (Experiment & { setting: string })[] = [
  {
    name: "commit-then-publish",
    shows: "A service that dies between its commit and its publication has a row that nobody will ever hear of.",
    setting: "the row is committed, and the event then sent from memory",
    expect: ["lost-event"],
    story: commitThenCrash(false),
  },
  {
    name: "outbox",
    shows: "An event that is committed with its row is still there for the next publisher to send.",
    setting: "the row and the event in one transaction; the event is sent from that table",
    expect: [],
    twin: "commit-then-publish",
    story: commitThenCrash(true),
  },
];
