import type { ServiceEvent } from "../script.js";
import { crash, repeat, restart } from "./faults.js";
import { FIXES, type Window } from "./window.js";

export const givenTwice: Window = {
  name: "given-twice",
  shows: "An event that is stored twice is applied once: in one batch, some time later, and by a new process.",
  fixes: { duplicate: `${FIXES.inbox} An offset, a message id or a set in memory is not enough.` },
  isForConsumers: true,
  rounds() {
    let sent: ServiceEvent[] = [];
    return [
      {
        when: "when an event was given twice in a row",
        async play(exam) {
          const { all, middle } = await exam.script.burst();
          sent = all;
          await (await repeat(exam, all.toSpliced(all.indexOf(middle), 0, middle))).prove();
          return undefined;
        },
      },
      {
        when: "when events were given again after a restart",
        async play(exam) {
          await crash(exam, "while idle");
          await (await repeat(exam, sent)).prove();
          await restart(exam);
          return undefined;
        },
      },
    ];
  },
};
