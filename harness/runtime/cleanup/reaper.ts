// A process of its own. The harness holds the other end of its standard input, which ends however the harness does.
import { text } from "node:stream/consumers";
import { condition, until } from "../../support/wait.js";
import { sweep } from "./sweep.js";

const GIVE_UP_MS = 60_000;

// A supervisor that asks the whole process tree to stop must not stop the clean-up.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => undefined);

const [workspace] = process.argv.slice(2);
await text(process.stdin).catch(() => undefined);
// A mount or a copy that the harness began may still be under way, and get in the way of the first try.
if (workspace)
  await until(
    condition("the workspace is gone", () => sweep(workspace).then(() => true)),
    { withinMs: GIVE_UP_MS },
  );
