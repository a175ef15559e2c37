import type { Send } from "../app/publisher/send.js";
import { dropWrites } from "../faults/dropped-writes.js";
import { loseReplies } from "../faults/lost-reply.js";
import type { ActiveFault } from "../runner/active-fault.js";
import type { Run } from "../runner/run.js";
import { condition } from "../support/wait.js";
import type { Scenario } from "./scenario.js";
import type { Sender } from "./sender.js";

/**
 * Sends the next event and proves that the broker stored it and that the tap dropped its reply. The fault stays on.
 * The tap should be older than the sender. With `acks=0` there is no reply to pick, so then whole links lose theirs.
 */
export async function storeWithoutReply(
  run: Run,
  sender: Pick<Sender, "send">,
  awaitsReplies = true,
): Promise<{ send: Send; fault: ActiveFault }> {
  const before = await run.topic.storedCount();
  const fault = await run.inject(
    awaitsReplies ? dropWrites(await run.startTap(), "reply") : loseReplies(run.clientLinks),
  );
  const send = sender.send();
  await fault.prove(
    condition(
      `${send.event.id} is stored${awaitsReplies ? " and gets no acknowledgement" : ""}`,
      async () => (await run.topic.storedCount()) > before && (!awaitsReplies || !send.isAcked),
    ),
  );
  return { send, fault };
}

export const replyLost = (awaitsReplies = true): Scenario => ({
  name: "reply-lost",
  shows: "An event is stored and its acknowledgement is lost, so the client may send it again.",
  threatens: ["no-duplicates"],
  control: "redis/reply-lost/plain-retry",
  needsTap: awaitsReplies,
  async story(run, trial) {
    if (awaitsReplies) await run.startTap();
    await trial.begin();
    const { send, fault } = await storeWithoutReply(run, trial.sender, awaitsReplies);
    await fault.heal();
    await trial.settle(send);
    await trial.finish();
  },
});
