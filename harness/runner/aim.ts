import type { Fault } from "../faults/fault.js";
import type { Run } from "./run.js";

/** On a busy machine a role can move by itself. A fault that then hit its old holder would prove nothing. */
export async function requireRole(node: string, holder: Promise<string | undefined>): Promise<void> {
  if ((await holder) !== node) throw new Error(`${node} lost its role too early for the fault to test anything`);
}

/** The fault, refused unless its target still has the role in the moment of injecting. */
export const onRole = (role: () => Promise<string | undefined>, fault: Fault): Fault => ({
  ...fault,
  async inject() {
    await requireRole(fault.target, role());
    await fault.inject();
  },
});

export const onLeader = (run: Run, fault: Fault): Fault => onRole(() => run.topic.leader(), fault);
