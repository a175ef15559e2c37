import {
  condition,
  crashPublisher,
  type AppEvent,
  type Cluster,
  type Experiment,
  type Handling,
  type Run,
  type Stage,
} from "../../harness/index.js";
import { DOOMED_TIMEOUT_MS, type TransactorFor } from "./aborted.js";

interface Pipeline {
  transactional: boolean;
  /** The stage writes the effect itself, in this way, and no worker reads its output. */
  appliesEffect?: Handling;
}

/** A stage copies events from an input topic to the case's own. It is killed after writing one, before confirming it. */
const killMidway =
  <C extends Cluster>(transactor: TransactorFor<C>, { transactional, appliesEffect }: Pipeline) =>
  async (run: Run<C>): Promise<void> => {
    const input = await run.createTopic("input");
    const startStage = () => run.startStage(transactor(run.topic, input));
    const [publisher, stage] = await Promise.all([
      run.startPublisher({ topic: input }),
      startStage(),
      appliesEffect ?? run.startWorker(),
    ]);

    const readAndWrite = async (at: Stage, timeoutMs?: number): Promise<AppEvent> => {
      const event = await at.receive();
      if (transactional) await at.begin(timeoutMs);
      if (appliesEffect) await at.applyEffect(event, run.db, appliesEffect);
      await at.forward(event);
      return event;
    };
    const relay = async (at: Stage): Promise<AppEvent> => {
      const event = await readAndWrite(at);
      await at.acknowledge(event);
      if (transactional) await at.commit();
      return event;
    };

    await publisher.publish(1);
    await relay(stage);
    await publisher.publish(1);
    const storedBefore = await run.topic.storedCount();
    const event = await readAndWrite(stage, DOOMED_TIMEOUT_MS);
    const midway = async () => (await run.topic.storedCount()) > storedBefore && (await input.lag()) > 0;
    await (
      await run.inject(crashPublisher(stage))
    ).prove(condition(`${event.id} is in the output's log, and unconfirmed in the input`, midway));

    const successor = await startStage();
    run.claim("the successor was given the event again", (await relay(successor)).id === event.id);
    await run.finish({
      publisher: { persist: (closing) => publisher.persist(closing).then(() => relay(successor)) },
      ...(appliesEffect && {
        worker: false,
        // The dead stage's transaction must end first: one that is open when Pulsar unloads the topic may never end.
        drained: (closing: AppEvent) =>
          condition(
            "the input has no lag, and the output can be read to its end",
            async () => (await input.lag()) === 0 && (await run.topic.read()).some(({ event }) => event === closing.id),
          ),
      }),
    });
  };

export const pipelines = <C extends Cluster>(transactor: TransactorFor<C>): (Experiment<C> & { setting: string })[] => [
  {
    name: "pipeline",
    shows: "With its read, write and progress in one transaction, a stage that dies midway writes each event once.",
    setting: "output and progress in one transaction",
    expect: [],
    twin: "pipeline-plain",
    story: killMidway(transactor, { transactional: true }),
  },
  {
    name: "pipeline-plain",
    shows: "A stage that dies between its write and its progress writes the event again.",
    setting: "output, then progress, with no transaction",
    expect: ["duplicate-event", "duplicate-effect"],
    story: killMidway(transactor, { transactional: false }),
  },
  {
    name: "external-effect",
    shows: "A broker's transaction covers the broker alone: its abort doesn't take back a write to Postgres.",
    setting: "a Postgres commit inside the broker's transaction",
    expect: ["duplicate-effect"],
    story: killMidway(transactor, { transactional: true, appliesEffect: {} }),
  },
  {
    name: "external-effect-inbox",
    shows: "An inbox in the Postgres commit makes it safe to repeat when the broker's transaction is aborted.",
    setting: "a Postgres commit with an inbox, inside the broker's transaction",
    expect: [],
    twin: "external-effect",
    story: killMidway(transactor, { transactional: true, appliesEffect: { inbox: "same-transaction" } }),
  },
];
