import type { Stage } from "../app/stage.js";
import { holdRequest } from "../faults/hold-request.js";
import { crashPublisher } from "../faults/publisher-crash.js";
import type { Run } from "../runner/run.js";
import { messageOf } from "../support/errors.js";
import { DeadlineMissed } from "../support/wait.js";
import type { Defendant, LibraryTrial } from "./trial.js";

/** Pulsar's readers wait this long for one that is left open. */
const TIMEOUT_MS = 8000;

const common = {
  role: "transactions",
  setup: (court) => court.single(2),
} satisfies Partial<LibraryTrial>;

const startStage = async (run: Run, { client }: Defendant) => run.startStage(await client());

async function writeToBoth(run: Run, stage: Stage): Promise<void> {
  await stage.begin(TIMEOUT_MS);
  await stage.publish([run.event({ key: "order-1" }), run.event({ key: "order-2" })]);
}

/** A library may report that a step failed. It is then unknown what became of the transaction, but not that it is whole. */
const succeeds = (run: Run, step: Promise<unknown>): Promise<boolean> =>
  step.then(
    () => true,
    (error: unknown) => {
      if (run.signal.aborted || error instanceof DeadlineMissed) throw error;
      return false;
    },
  );

async function replace(run: Run, defendant: Defendant, stage: Stage): Promise<Stage> {
  await stage.process.kill();
  return startStage(run, defendant);
}

async function commitOneMore(run: Run, stage: Stage): Promise<void> {
  await writeToBoth(run, stage);
  await stage.commit();
  await run.finish();
}

async function holdNextEnd(run: Run, defendant: Defendant) {
  const tap = await run.startTap();
  const stage = await startStage(run, defendant);
  await writeToBoth(run, stage);
  const late = holdRequest(tap, tap.types.transactionEnd ?? []);
  return { stage, late, fault: await run.inject(late) };
}

const REACHED = "the events that never committed had reached the broker";

const abort: LibraryTrial = {
  ...common,
  name: "abort",
  shows: "Over two partitions, one transaction commits, one is aborted, and one is left open by a crash.",
  bite: REACHED,
  async story(run, defendant) {
    const stage = await startStage(run, defendant);
    await writeToBoth(run, stage);
    await stage.commit();
    await writeToBoth(run, stage);
    await stage.abort();
    await writeToBoth(run, stage);
    run.claim(REACHED, (await run.topic.storedCount()) >= 6);
    await (await run.inject(crashPublisher(stage))).prove();
    stage.neverCommits("its client was killed");
    await commitOneMore(run, await startStage(run, defendant));
  },
};

const restart: LibraryTrial = {
  ...common,
  name: "restart",
  shows: "A client is killed between transactions, and another takes over its transactional id.",
  async story(run, defendant) {
    // Takes the broker's first producer id, with which a client that assumes that id would get by. It has a key
    // of its own, since two libraries may send one key to different partitions.
    await (await run.startPublisher()).persist(run.event({ key: "first" }));
    const stage = await startStage(run, defendant);
    await writeToBoth(run, stage);
    await stage.commit();
    await (await run.inject(crashPublisher(stage))).prove();
    const successor = await startStage(run, defendant);
    await successor.begin(TIMEOUT_MS).catch((error: unknown) => {
      if (!run.signal.aborted) run.record({ type: "no-recovery", reason: messageOf(error) });
      throw error;
    });
    await successor.publish([run.event()]);
    await successor.commit();
    await run.finish();
  },
};

const commitUnanswered: LibraryTrial = {
  ...common,
  name: "commit-unanswered",
  shows: "The connection breaks under a commit, which still arrives.",
  async story(run, defendant) {
    const { stage, late, fault } = await holdNextEnd(run, defendant);
    const deliver = async () => {
      await run.until(late.struck);
      await fault.heal();
      await fault.prove(late.answeredLate);
    };
    const [hasCommitted] = await Promise.all([succeeds(run, stage.commit()), deliver()]);
    await commitOneMore(run, hasCommitted ? stage : await replace(run, defendant, stage));
  },
};

const lateAbort: LibraryTrial = {
  ...common,
  name: "late-abort",
  shows: "The connection breaks under an abort, which arrives in the middle of the next transaction.",
  async story(run, defendant) {
    const { stage: first, late, fault } = await holdNextEnd(run, defendant);
    const stage = (await succeeds(run, first.abort())) ? first : await replace(run, defendant, first);
    first.neverCommits("its client was replaced after an abort that failed");
    await stage.begin(TIMEOUT_MS);
    const writeFirst = () => stage.publish([run.event({ key: "order-1" })]);
    // Some brokers end the old connection, and the abort with it, before they take a write on a new one.
    const { letsRequestBeOvertaken } = defendant.court;
    if (letsRequestBeOvertaken) await writeFirst();
    await fault.heal();
    await fault.prove(late.answeredLate);
    if (!letsRequestBeOvertaken) await writeFirst();
    const hasCommitted =
      (await succeeds(run, stage.publish([run.event({ key: "order-2" })], 1))) && (await succeeds(run, stage.commit()));
    await commitOneMore(run, hasCommitted ? stage : await replace(run, defendant, stage));
  },
};

export const TRANSACTION_TRIALS: LibraryTrial[] = [abort, restart, commitUnanswered, lateAbort];
