import { fork } from "node:child_process";
import { once } from "node:events";
import { serialize } from "node:v8";
import { builtModule } from "../support/package.js";
import type { CallReply, CallRequest } from "./messages.js";

const KEPT_CHARACTERS = 2000;

export interface ChildOptions {
  /** Added to this process's variables, for brokerproof and for the service. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Stops the run, as Ctrl-C does. */
  signal?: AbortSignal;
}

function refuseUnsendable({ command, keys }: CallRequest): void {
  try {
    serialize(keys);
  } catch {
    // The cause would quote a function's source.
    throw new TypeError(`The first argument of ${command}() takes plain values, and no function or promise`);
  }
}

/** A process of its own keeps the command from a test's mocks and fake timers, and the test from its signal handlers. */
export async function runInChild(
  request: CallRequest,
  { env, signal }: ChildOptions,
): Promise<{ reply: CallReply; exitCode: number | null }> {
  signal?.throwIfAborted();
  refuseUnsendable(request);
  const child = fork(builtModule("cli/called"), {
    env: { ...process.env, ...env },
    execArgv: [],
    // JSON would turn a Map into `{}` and drop an undefined setting, and the run would test another config.
    serialization: "advanced",
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  let reply: CallReply | undefined;
  let lastWords = "";
  // As text, so that the result's arrays and objects are those of the caller's realm, which a strict matcher checks.
  child.on("message", (text: string) => (reply = JSON.parse(text) as CallReply));
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    process.stderr.write(text);
    lastWords = (lastWords + text).slice(-KEPT_CHARACTERS);
  });
  // A child that can't be reached has died, which is reported below.
  child.send(request, () => undefined);
  const stop = () => child.kill();
  signal?.addEventListener("abort", stop);
  const closed = once(child, "close").finally(() => signal?.removeEventListener("abort", stop));
  const [exitCode, killedBy] = (await closed) as [number | null, string | null];
  signal?.throwIfAborted();
  const error = `brokerproof ${request.command} ended with ${killedBy ?? `exit code ${exitCode ?? ""}`} and no result.`;
  return { reply: reply ?? { error: `${error}\n${lastWords}`.trimEnd() }, exitCode };
}
