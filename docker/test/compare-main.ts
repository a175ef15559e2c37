// npm run compare-runs -- FOLDER FOLDER
import { resolve } from "node:path";
import { readRunResult } from "../../harness/runner/stored-run.js";
import { UsageError } from "../../harness/support/errors.js";
import { runScript } from "../script.js";
import { compareCases } from "./compare.js";

await runScript(async (args) => {
  const [a, b, extra] = args.map((folder) => resolve(process.env.INIT_CWD ?? ".", folder));
  if (!a || !b || extra) throw new UsageError("Give two run folders.");
  const runs = [await readRunResult(a), await readRunResult(b)] as const;
  const { same, different, tolerated } = compareCases(runs[0].cases, runs[1].cases);

  for (const { runtime, cases, durationMs } of runs) {
    console.log(`${runtime}: ${cases.length} cases in ${Math.round(durationMs / 1000)} s`);
  }
  for (const line of tolerated) console.log(`tolerated  ${line}`);
  for (const line of different) console.log(`DIFFERENT  ${line}`);
  console.log(
    `${same} the same, ${tolerated.length} the same but for tolerated anomalies, ${different.length} different`,
  );
  if (different.length > 0) return 1;
  return same + tolerated.length > 0 ? 0 : 3;
});
