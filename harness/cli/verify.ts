import { Command } from "commander";
import { brokerNamed } from "../brokers/index.js";
import { UsageError } from "../support/errors.js";
import { keepSecret, masked } from "../support/masking.js";
import { printable } from "../support/words.js";
import { coverageOf, narrowingOf, stepsTried } from "../verify/coverage.js";
import { withheldFrom } from "../verify/environment.js";
import { whyUnsealable } from "../verify/network/index.js";
import { secretsOf, shownCommand } from "../verify/secrets.js";
import { Verification } from "../verify/verification.js";
import { windowsFor } from "../verify/windows/index.js";
import { print } from "./console.js";
import { LiveRun } from "./live-run.js";
import { jobsOption, withLiveOptions } from "./options.js";
import { ANYWHERE, flagsOf, specFrom, withVerifyOptions, type VerifyOptions } from "./verify-options.js";

async function verify(command: string[], options: VerifyOptions): Promise<void> {
  const unsealed = options.reach?.includes(ANYWHERE) ? `--reach ${ANYWHERE} was given` : await whyUnsealable();
  const spec = await specFrom(command, options, unsealed === undefined);
  const accepted = [...new Set(options.accept)];
  const chosen = windowsFor(spec).filter(({ name }) => options.window?.includes(name) ?? true);
  if (chosen.length < new Set(options.window).size)
    throw new UsageError("--window names a window that is only for a consumer.");
  const windows = chosen.filter(({ name }) => !accepted.includes(name));
  if (windows.length === 0) throw new UsageError("--accept leaves no window to test.");
  const verification = new Verification(spec, windows);
  const withheld = withheldFrom(process.env);
  const warn = (text: string) => print(printable(text), process.stderr);
  if (withheld.length > 0) warn(`Your own ${withheld.join(", ")} will not reach the command.`);
  if (unsealed)
    warn(`The command can reach any address, since ${unsealed}. Its own config must not name a real database.`);

  // Copies that share this machine's network could want the same port.
  const jobs = options.jobs ?? (unsealed ? 1 : undefined);
  const jobsPerCore = brokerNamed(spec.broker).verify.clustersPerCore;
  const live = await LiveRun.open(
    verification.cases,
    { ...options, jobs, jobsPerCore, signal: verification.signal },
    ({ name }, runtimeFlag) => `verify ${flagsOf(options)} --window ${name} ${runtimeFlag} -- ${shownCommand(command)}`,
  );
  await Promise.all(
    verification.cases.map((definition) => live.run(definition, () => verification.refusal === undefined)),
  );
  if (verification.refusal) return live.refuse("verify", verification.refusal);
  const { lesson } = verification;
  await live.close("verify", (result) => ({
    limits: narrowingOf(
      spec,
      chosen.map(({ name }) => name),
      accepted,
    ),
    sections: [
      ...(lesson ? [{ title: "Its steps", lines: stepsTried(lesson) }] : []),
      { title: "What this covers", lines: coverageOf(result, spec, lesson, { accepted, unsealed }) },
    ],
  }));
}

/** Without `--` before it, a flag of the command's is quoted as an unknown option. */
function withoutSecrets(message: string): string {
  keepSecret(secretsOf([message], {}));
  return masked(message);
}

export const verifyCommand = (): Command =>
  withVerifyOptions(withLiveOptions(new Command("verify")))
    .addOption(jobsOption())
    .description("learn your own service's steps, break each, and test whether every event takes effect exactly once")
    .usage("--broker <name> [options] -- <command...>")
    .argument("<command...>", "starts your service; it gets BROKER_URL, TOPIC, GROUP and DATABASE_URL")
    .configureOutput({ outputError: (text, write) => write(withoutSecrets(text)) })
    .action(verify);
