import { Command } from "commander";
import type { Assessment } from "../config/assessment.js";
import { explainInWords, explanation } from "../config/explain.js";
import { withoutCredentials } from "../config/from.js";
import { versionsToRun } from "../config/fork.js";
import { groupsOf, loadGroups, type Group } from "../config/groups.js";
import { loadClusters, type ConfigFlags } from "../config/load.js";
import { namingNearest } from "../config/version.js";
import type { Case } from "../runner/case.js";
import { createRunFolder } from "../runner/run-folder.js";
import { DEFAULT_PROMISES, parseDemands } from "../settings/promises.js";
import { UsageError } from "../support/errors.js";
import type { NonEmpty } from "../support/lists.js";
import { printable, shellWord } from "../support/words.js";
import { refusalOf, refusalOfPromises, refusedRun, unjudgeableIn, type Obstacle } from "../validate/refusal.js";
import { describeVerdicts, doubtIn, overGroups } from "../validate/result.js";
import { Validation, type Verdicts } from "../validate/validation.js";
import { collect, CONFIG_FLAGS, withConfigFlags, withoutValue } from "./config-options.js";
import { print } from "./console.js";
import { conclude, invocation, LiveRun } from "./live-run.js";
import { projectFlagOfRerun, withLiveOptions, type LiveOptions } from "./options.js";

interface ValidateOptions extends LiveOptions, ConfigFlags {
  explain?: boolean;
  proof: boolean;
}

const FLAGS = { from: "--from", fromConfig: "--from-config", ...CONFIG_FLAGS, require: "--require" };

/** The command line again, without its secrets. */
function commandLine(files: readonly string[], options: ValidateOptions): string {
  const from = options.from && withoutCredentials(options.from);
  const shown = { ...options, from, var: options.var?.map(withoutValue) };
  const flags = Object.entries(FLAGS).flatMap(([name, flag]) =>
    [shown[name as keyof typeof FLAGS] ?? []].flat().flatMap((value) => [flag, String(value)]),
  );
  return ["validate", ...files, ...flags, ...projectFlagOfRerun(options)].map(shellWord).join(" ");
}

function checkInputs(files: readonly string[], { from, fromConfig }: ValidateOptions): void {
  // Named as a file, it would be printed with its password.
  const url = [...files, fromConfig ?? ""].find((file) => /^[\w+]+:\/\//.test(file));
  if (url) throw new UsageError(`${withoutCredentials(url)} is no file. A running cluster's URL goes after --from`);
  if (from !== undefined) return;
  if (fromConfig !== undefined) throw new UsageError("--from-config needs --from");
  if (files.length === 0) throw new UsageError("Give a config file, or a running cluster with --from");
}

async function validate(files: string[], options: ValidateOptions): Promise<void> {
  checkInputs(files, options);
  const demands = parseDemands(options);
  if (options.explain) {
    const clusters = await loadClusters(files, options);
    const inWords = ({ config, topics }: Group) => explainInWords(config, topics.slice(1));
    print(
      options.json
        ? JSON.stringify({ clusters: clusters.map(({ config }) => explanation(config)) })
        : groupsOf(clusters).flat().map(inWords).join("\n\n"),
    );
    return;
  }
  const groups = await loadGroups(files, options);
  const { config } = groups[0];
  const again = commandLine(files, options);
  const refuse = async (obstacle: Obstacle) => {
    const folder = await createRunFolder(options.out);
    return conclude(await refusedRun(obstacle, folder, `${invocation()} ${again}`), folder, options);
  };
  const refusal = refusalOf(groups);
  if (refusal) return refuse(refusal);
  const [first, ...others] = Validation.of(groups, demands);
  const assessments: NonEmpty<Assessment> = [first.assessment, ...others.map(({ assessment }) => assessment)];
  const nothingToJudge = refusalOfPromises(assessments);
  if (nothingToJudge) return refuse(nothingToJudge);
  for (const { promise, reason } of unjudgeableIn(assessments)) {
    print(printable(`This run can fail but can't pass, since ${promise} can't be judged: ${reason}`), process.stderr);
  }
  let running = first.assessment.version;
  // The cases run one after another, on one cluster for as long as it is sound.
  const live = await LiveRun.open(
    [first, ...others].flatMap(({ cases }) => cases),
    { ...options, versions: versionsToRun({ [config.broker]: running }), jobs: 1 },
    (_, runtimeFlag) => `${again} ${runtimeFlag}`,
  ).catch(namingNearest({ [config.broker]: running }));
  const runCase = async (definition: Case, version: string | undefined) => {
    if (version !== running) await live.changeVersions(versionsToRun({ [config.broker]: (running = version) }));
    return live.run(definition);
  };
  const verdicts: NonEmpty<Verdicts> = [await first.run(runCase, { prove: options.proof })];
  for (const validation of others) verdicts.push(await validation.run(runCase, { prove: options.proof }));
  const doubt = doubtIn(overGroups(verdicts));
  if (doubt) live.doubt(doubt);
  await live.close("validate", (run) => describeVerdicts(run, verdicts));
}

export function validateCommand(): Command {
  const command = new Command("validate")
    .description("start a cluster with a broker config, break it, and test the config's promises")
    .configureOutput({ outputError: (message, write) => write(withoutCredentials(message)) })
    .argument("[files...]", "broker, topic and client configs, which combine; - is standard input")
    .option(
      "--from <url>",
      "read a running cluster: kafka://, pulsar://, http(s):// or redis(s)://; files apply on top",
    )
    .option("--from-config <file>", "Kafka's client.properties or Pulsar's client.conf, to log in with")
    .option(
      "--require <promises>",
      `of no-loss, available[=TIME], no-duplicates, ordered, transactions, power-loss, retention=TIME, zone-loss, upgrade=VERSION (default: ${DEFAULT_PROMISES})`,
      collect,
    )
    .option("--explain", "only print the settings in effect and their sources")
    .option("--no-proof", "propose a change without running the failed faults again");
  return withLiveOptions(withConfigFlags(command)).action(validate);
}
