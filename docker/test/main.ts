// npm run test:docker [-- PREFIX…]
import { Command, Option } from "commander";
import { resolve } from "node:path";
import { BROKERS } from "../../harness/brokers/index.js";
import type { Case } from "../../harness/runner/case.js";
import { selectCases } from "../../harness/runner/select.js";
import { findEngine } from "../../harness/runtime/docker/engine.js";
import { DISK_TOOLS } from "../../harness/runtime/install/disk-tools.js";
import { POSTGRES } from "../../harness/runtime/install/postgres.js";
import { TOXIPROXY } from "../../harness/runtime/install/toxiproxy.js";
import type { Program } from "../../harness/runtime/program.js";
import { UsageError } from "../../harness/support/errors.js";
import { packagePath } from "../../harness/support/package.js";
import { cases } from "../../suites/index.js";
import { buildImages } from "../images/build.js";
import { imageRecipes, installAsPinned, pinnedIn } from "../images/contents.js";
import { installMakersTraits, likeMakers } from "../images/like-makers.js";
import { announce, runScript } from "../script.js";
import { coveringCases } from "./cover.js";
import { SEALED_ENGINES } from "./engines/index.js";
import { installRegistry } from "./registry.js";
import { runSealed } from "./sealed.js";
import { runCases, runJest, type Verdict } from "./stages.js";

const command = new Command("npm run test:docker --")
  .description("run the runtime's contract suite, every fault, some cases, validate and verify in containers")
  .argument("[prefix...]", "the cases to run (default: enough to cover every shape of topology)")
  .option("--out <dir>", "the run folder, new or empty")
  .option("--makers", "pull the makers' images instead of building our own", process.platform !== "linux")
  .addOption(
    new Option("--like-makers", "build the images with BusyBox, Java 21 and no compiler for Kafka").conflicts("makers"),
  )
  .addOption(
    new Option("--engine <name>", "start this engine for the tests, even if another answers")
      .choices(SEALED_ENGINES.map(({ name }) => name))
      .conflicts("makers"),
  )
  .addOption(new Option("--tests <path...>", "the Jest files to run, in place of the usual ones"))
  .parse();
const options = command.opts<{ out?: string; makers: boolean; likeMakers?: true; engine?: string; tests?: string[] }>();
const { out, makers } = options;

/** Nothing can be downloaded from inside the sealed namespace. */
async function installEverything(chosen: Case[], pinned: Program[]): Promise<void> {
  for (const each of [...BROKERS.map(({ program }) => program), POSTGRES, TOXIPROXY, ...DISK_TOOLS]) {
    await each.install(announce);
  }
  for (const program of pinned) await installAsPinned(program, announce);
  for (const { cluster } of chosen) await cluster.installClient?.(announce);
  await installRegistry(announce);
  if (options.likeMakers) await installMakersTraits(announce);
}

function report(verdicts: Verdict[]): number {
  const count = (wanted: Verdict["status"]): number => verdicts.filter(({ status }) => status === wanted).length;
  for (const { name, status } of verdicts) if (status !== "passed") console.log(`${status}: ${name}`);
  const skipped = count("skipped") > 0 ? `, ${count("skipped")} skipped` : "";
  console.log(`${count("passed")} passed, ${count("failed")} failed${skipped}`);
  return count("failed") === 0 && count("passed") > 0 ? 0 : 1;
}

await runScript(async (args) => {
  const chosen = command.args.length > 0 ? selectCases(cases, command.args) : coveringCases(cases);
  // The catalogue's test upgrades Redis.
  const pinned = pinnedIn([...chosen, ...selectCases(cases, ["redis/rolling-upgrade"])]);
  const wantsOwn = options.engine !== undefined && !process.env.BROKERPROOF_SEALED_ENGINE;
  const engine = wantsOwn ? undefined : await findEngine();
  if (!engine || engine.elsewhere) {
    if (makers) throw new UsageError("The makers' images need a running engine that can pull them. Start Docker.");
    await installEverything(chosen, pinned);
    const again = [process.execPath, packagePath("dist", "docker", "test", "main.js"), ...args];
    return runSealed(
      again,
      announce,
      SEALED_ENGINES.find(({ name }) => name === options.engine),
    );
  }

  const recipes = imageRecipes(pinned);
  if (!makers) await buildImages(engine.docker, announce, options.likeMakers ? likeMakers(recipes) : recipes);
  Object.assign(process.env, { BROKERPROOF_RUNTIME: "docker", BROKERPROOF_IMAGES: makers ? "" : "built" });
  const name = `docker-${new Date().toISOString().replaceAll(":", "-")}`;
  const folder = out === undefined ? packagePath("brokerproof-runs", name) : resolve(process.env.INIT_CWD ?? ".", out);
  const tests = ["harness/runtime/contract/", "harness/faults/", ...(command.args.length > 0 ? [] : ["docker/test/"])];
  const ids = chosen.map(({ id }) => id);
  return report([...(await runJest(options.tests ?? tests)), ...(await runCases(ids, folder))]);
});
