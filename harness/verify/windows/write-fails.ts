import { operation } from "../../faults/operation.js";
import { condition } from "../../support/wait.js";
import { atEach, FIXES, type Round, type Window } from "./window.js";

const postgresEndsConnection: Round = {
  when: "after a write failed",
  async play(exam) {
    await using gate = await exam.holdMiddleWrite();
    if (gate.miss) return gate.miss;

    const pids = (await gate.held()).map(({ pid }) => pid);
    const backends = (what: string) =>
      exam.db.query(`SELECT ${what} FROM pg_stat_activity WHERE pid = ANY($1)`, [pids]);
    const haveEnded = condition(
      `the connection that was writing ${gate.middle.id} has ended`,
      async () => pids.length > 0 && (await backends("")).length === 0,
    );
    const terminate = () => backends("pg_terminate_backend(pid)");
    await (await exam.run.inject(operation("failed-write", exam.first.name, terminate, haveEnded))).prove();
    return undefined;
  },
};

export const writeFails: Window = {
  name: "write-fails",
  shows:
    "When a connection breaks at each step, or a call is refused, it tries the event again or leaves it unconfirmed.",
  fixes: { missing: FIXES.keepFailed, duplicate: FIXES.inbox },
  rounds: ({ lesson: { points, steps } }) => [
    ...(points.length > 0 ? [postgresEndsConnection] : []),
    ...atEach(
      steps,
      (step) => `after its connection broke at ${step}`,
      async ({ run }, held) =>
        (await run.inject(operation("cut-request", held.name, () => held.cut(), held.isCaught))).prove(),
    ),
    ...atEach(
      steps.filter(({ side, gist }) => side === "effects" && !/^(GET|HEAD|OPTIONS) /.test(gist.text)),
      (step) => `after ${step} was answered with 503`,
      async ({ run, endpoint }, held) => {
        endpoint.refusalsLeft = 1;
        const wasRefused = condition("the endpoint has answered with 503", () => endpoint.refusalsLeft === 0);
        await (await run.inject(operation("refused-call", held.name, () => held.release(), wasRefused))).prove();
      },
    ),
  ],
};
