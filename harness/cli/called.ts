// The process in which `validate()`, `verify()` or `chaos()` runs its command.
import { once } from "node:events";
import type { CallReply, CallRequest } from "../project/messages.js";
import { main } from "./main.js";

const [{ command, keys }] = (await once(process, "message")) as [CallRequest];
// A test that timed out must not leave a run behind.
const stop = () => process.kill(process.pid, "SIGTERM");
if (!process.connected) stop();
process.once("disconnect", stop).channel?.unref();

const reply = (message: CallReply) => void process.send?.(JSON.stringify(message), () => undefined);
await main([command], () => Promise.resolve({ cases: [], quick: [] }), { keys, reply });
