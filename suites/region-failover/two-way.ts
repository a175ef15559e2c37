import { condition, operation, partition, type Experiment, type RegionalCluster } from "../../harness/index.js";
import { eventsAreCopied, lacksInB, regionReadings } from "./regions.js";

export const bothActive: Experiment<RegionalCluster> = {
  name: "both-active",
  shows: "Copied progress is no lock: with a consumer in each region, both apply every event.",
  expect: ["duplicate-effect"],
  readings: regionReadings,
  async story(run) {
    const { standby } = run.topic;
    const publisher = await run.startApplication();
    const isActive = condition("region B's group has a member too", async () => (await standby.members()) === 1);
    const fault = await run.inject(
      operation("second-consumer", "region B", () => run.startWorker({ topic: standby }), isActive),
    );
    const event = run.event();
    await publisher.publish([event]);
    await fault.prove(
      condition(
        `a worker in each region has received ${event.id}`,
        () => new Set(run.crew.visitors(event, "received")).size === 2,
      ),
    );
    await run.finish();
  },
};

export const bothActiveInbox: Experiment<RegionalCluster> = {
  ...bothActive,
  name: "both-active-inbox",
  shows: "An inbox that both regions share lets only one of their consumers apply an event.",
  expect: [],
  twin: bothActive.name,
  handling: { inbox: "same-transaction" },
};

export const failback: Experiment<RegionalCluster> = {
  name: "failback",
  shows: "Events stranded in A are late, not lost, if A returns; with each region on its own keys they cause no harm.",
  expect: [],
  tolerate: { "duplicate-event": "a copy whose answer was lost with the link is made again" },
  twin: "link-cut",
  handling: { inbox: "same-transaction" },
  readings: regionReadings,
  async story(run) {
    const { standby } = run.topic;
    const [inA, inB] = await Promise.all([run.startPublisher(), run.startPublisher({ topic: standby })]);
    await inA.publish([run.event({ key: "order-a" })]);
    await run.until(eventsAreCopied(run));

    const fault = await run.inject(partition(run.topic.replication.links));
    const stranded = run.event({ key: "order-a" });
    await inA.publish([stranded]);
    await run.startWorker({ topic: standby });
    const local = run.event({ key: "order-b" });
    await inB.publish([local]);
    await run.until(run.crew.reaches(local, "committed"));
    await fault.prove(lacksInB(run, stranded.id));
    run.claim("B carried on while A's event had no effect", !(await run.db.hasEffect(stranded.id)));

    await fault.heal();
    await run.until(eventsAreCopied(run));
    await run.finish({ topic: standby, publisher: inB });
  },
};
