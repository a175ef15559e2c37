import { operation } from "../../faults/operation.js";
import { condition } from "../../support/wait.js";
import type { ServiceEvent } from "../script.js";
import { describeStep, type ServiceStep } from "../steps.js";
import { gaveUpAfter, MANY_TRIES, outlast } from "./many-tries.js";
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

const callRefused = (step: ServiceStep): Round => ({
  when: `after its ${describeStep(step)} was answered with 503, try after try`,
  async play(exam) {
    const { run, endpoint } = exam;
    await using held = await exam.holdAt(step, await exam.script.event());
    if (held.miss) return held.miss;

    endpoint.refusalsLeft = MANY_TRIES;
    const count = () => MANY_TRIES - endpoint.refusalsLeft;
    const refuse = () => held.release().then(() => outlast(exam, held.events[0] as ServiceEvent, MANY_TRIES, count));
    const wasRefused = condition("the endpoint has answered with 503", () => count() > 0);
    await (await run.inject(operation("refused-call", held.name, refuse, wasRefused))).prove();
    if (count() > 1) this.cause = gaveUpAfter(count());
    endpoint.refusalsLeft = 0;
    return undefined;
  },
});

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
    ...steps.filter(({ side, gist }) => side === "effects" && !/^(GET|HEAD|OPTIONS) /.test(gist.text)).map(callRefused),
  ],
};
