import { spawn } from "node:child_process";
import { checkedAnswer, strayLine } from "../../clients/answers.js";
import { nodeDriver } from "../../clients/node-driver.js";
import { crash } from "../../clients/parent.js";
import type { CommandClientSpec, DriverCalls, NodeClientSpec } from "../../clients/protocol.js";
import { describeExit } from "../../runtime/node.js";
import { Lines, type Caller } from "../../support/lines.js";
import type { WorkerSetup } from "./handling.js";

async function inThisProcess(spec: NodeClientSpec): Promise<Caller<DriverCalls>> {
  const driver = nodeDriver();
  await driver.open(spec);
  return async (method, params) => (await driver[method](params)) as never;
}

async function asChild({ command, env, isStrict, options }: CommandClientSpec): Promise<Caller<DriverCalls>> {
  const [file, ...args] = command;
  const child = spawn(file, args, { stdio: ["pipe", "pipe", "inherit"], env: { ...process.env, ...env } });
  child.on("error", crash).on("exit", (code, signal) => {
    crash(`its driver exited ${describeExit({ code: code ?? undefined, signal: signal ?? undefined })}`);
  });
  const onOtherLine = (line: string) => (isStrict ? crash(`its driver ${strayLine(line)}`) : console.error(line));
  const lines = new Lines(child.stdout, child.stdin, { onOtherLine });
  const call: Caller<DriverCalls> = async (method, params) => {
    const answer = await lines.call(method, { client: 1, ...params });
    try {
      return checkedAnswer(method, params, answer) as never;
    } catch (error) {
      return crash(`its driver ${(error as Error).message}`);
    }
  };
  await call("open", { options });
  return call;
}

/** Either way the driver is in the worker's process group, so that a crash or a pause takes both. */
export const openConsumer = (spec: WorkerSetup["client"]): Promise<Caller<DriverCalls>> =>
  "command" in spec ? asChild(spec) : inThisProcess(spec);
