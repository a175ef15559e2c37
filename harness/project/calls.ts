import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { RunResult } from "../runner/result.js";
import type { ValidationRecord } from "../validate/result.js";
import { runInChild, type ChildOptions } from "./child.js";
import type { ProjectCommand } from "./messages.js";
import type { CallKeys, ChaosKeys, ValidateKeys, VerifyKeys } from "./options.js";

const OUTCOMES = ["pass", "fail", "inconclusive"] as const;
export type CallOutcome = (typeof OUTCOMES)[number];

export interface CallOptions<Expected extends CallOutcome = "pass"> extends ChildOptions {
  /** The outcomes with which the call resolves; any other rejects. By default only `"pass"`. */
  expect?: Expected | readonly Expected[];
}

/** `result.json`, and where it is. */
export interface CallResult<Expected extends CallOutcome = CallOutcome> extends RunResult {
  outcome: Expected;
  /** The run folder. */
  folder: string;
  /** The path of `report.html`. */
  report: string;
  /** What the command prints at its end: the verdict, its reasons and the report's path. */
  summary: string;
}

export type ValidateResult<Expected extends CallOutcome = CallOutcome> = Omit<CallResult<Expected>, "validation"> & {
  validation: ValidationRecord;
};

/** The run ended with a verdict, but not with one that the call expected. */
export class UnexpectedOutcome extends Error {
  override readonly name = "UnexpectedOutcome";
  declare readonly result: CallResult;

  constructor(result: CallResult, expected: readonly CallOutcome[]) {
    const gist = `The outcome of brokerproof ${result.command} is ${result.outcome}, not ${expected.join(" or ")}.`;
    super(`${gist}\n\n${result.summary}`);
    // Not enumerable, or a test runner would print all of it below the message.
    Object.defineProperty(this, "result", { value: result });
  }

  /** Without this, Vitest prints `result` even so. */
  toJSON(): { name: string; message: string; stack?: string } {
    return { name: this.name, message: this.message, stack: this.stack };
  }
}

async function call<Result>(
  command: ProjectCommand,
  keys: unknown = {},
  { expect = "pass", env, signal, ...others }: CallOptions<CallOutcome> = {},
): Promise<Result> {
  const [unknown] = Object.keys(others);
  if (unknown) throw new TypeError(`The second argument of ${command}() has expect, env and signal, but no ${unknown}`);
  const expected = [expect].flat();
  if (expected.length === 0 || !expected.every((outcome) => OUTCOMES.includes(outcome))) {
    throw new TypeError(`expect takes one or more of: ${OUTCOMES.join(", ")}`);
  }
  const { reply, exitCode } = await runInChild({ command, keys }, { env, signal });
  if ("error" in reply) throw new Error(reply.error);
  const { folder } = reply;
  const summary = stripVTControlCharacters(reply.summary);
  const result = { ...reply.result, folder, report: join(folder, "report.html"), summary } as CallResult;
  if (!expected.includes(result.outcome)) throw new UnexpectedOutcome(result, expected);
  if (result.outcome === "pass" && exitCode !== 0) {
    throw new Error(`brokerproof ${command} broke down after it had written ${result.report}`);
  }
  return result as Result;
}

/** Tests a broker config, as `brokerproof validate` does. It rejects unless the outcome is the expected one. */
export const validate = <Expected extends CallOutcome = "pass">(
  keys?: CallKeys<ValidateKeys>,
  options?: CallOptions<Expected>,
): Promise<ValidateResult<NoInfer<Expected>>> => call("validate", keys, options);

/** Tests your service, as `brokerproof verify` does. It rejects unless the outcome is the expected one. */
export const verify = <Expected extends CallOutcome = "pass">(
  keys?: CallKeys<VerifyKeys>,
  options?: CallOptions<Expected>,
): Promise<CallResult<NoInfer<Expected>>> => call("verify", keys, options);

/** Injects random faults, as `brokerproof chaos` does. It rejects unless the outcome is the expected one. */
export const chaos = <Expected extends CallOutcome = "pass">(
  keys?: CallKeys<ChaosKeys>,
  options?: CallOptions<Expected>,
): Promise<CallResult<NoInfer<Expected>>> => call("chaos", keys, options);
