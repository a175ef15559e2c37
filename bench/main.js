// npm run bench [-- FIGURE…]: each figure of docs/performance.md beside its baseline. A missed target is shown, and is no error.
import { Argument, Command } from "commander";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { progress } from "../dist/harness/cli/console.js";
import { provideFor } from "../dist/harness/runner/needs.js";
import { localRuntime } from "../dist/harness/runtime/local/index.js";
import { duration } from "../dist/harness/support/words.js";
import { cases } from "../dist/suites/index.js";
import { writeLargeHistory } from "./large-history.js";
import { freshClusterEach, wholeMatrix } from "./matrix.js";
import { measure, sideBySide } from "./measure.js";
import { withOwnFlags } from "./stock.js";

const scratch = mkdtempSync(join(tmpdir(), "brokerproof-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

const times = (ratio) => `${ratio.toFixed(2)}×`;
const row = (figure, baseline, ours, result, target, met) => ({ figure, baseline, ours, result, target, met });

function faster(figure, baselineMs, oursMs, least) {
  const ratio = baselineMs / oursMs;
  return row(figure, duration(baselineMs), duration(oursMs), `${times(ratio)} faster`, `${least}×`, ratio >= least);
}

async function firstAck(figure, broker, least) {
  const { baseline, ours } = await sideBySide("first-ack.js", scratch, broker);
  return [faster(figure, baseline.ms, ours.ms, least)];
}

async function matrix() {
  const stockMs = await freshClusterEach(scratch, withOwnFlags);
  const tunedMs = await freshClusterEach(scratch);
  const oursMs = await wholeMatrix();
  return [
    faster("The whole matrix, against fresh clusters on their own flags", stockMs, oursMs, 5),
    faster("The whole matrix, against fresh clusters on ours", tunedMs, oursMs, 5),
    row("The whole matrix, by the clock", "", duration(oursMs), "", "10 min", oursMs < 600_000),
  ];
}

async function load() {
  const rows = [];
  for (const broker of ["kafka", "pulsar", "redis"]) {
    const { baseline, ours } = await measure("load.js", scratch, broker);
    const [bare, recorded] = [baseline, ours].map((rate) => `${Math.round(rate)}/s`);
    const share = ours / baseline;
    rows.push(row(`Recorded load, ${broker}`, bare, recorded, `${Math.round(100 * share)}%`, "70%", share >= 0.7));
  }
  return rows;
}

async function check() {
  const [tenth, million] = [100_000, 1_000_000].map((events) => {
    writeLargeHistory(join(scratch, `${events}.jsonl`), events);
    return join(scratch, `${events}.jsonl`);
  });
  const { ours: small } = await sideBySide("check.js", tenth);
  const { baseline, ours } = await sideBySide("check.js", million);
  const atMost = (figure, from, most) =>
    row(figure, duration(from.ms), duration(ours.ms), times(ours.ms / from.ms), `${most}×`, ours.ms / from.ms <= most);
  const memory = ({ peakMiB }) => `${Math.round(peakMiB)} MiB`;
  return [
    atMost("check, a million events", baseline, 2),
    row("check, peak memory", memory(baseline), memory(ours), "", "1024 MiB", ours.peakMiB < 1024),
    atMost("check, ten times the events", small, 12),
  ];
}

const FIGURES = {
  kafka: () => firstAck("Kafka, three nodes, to first ack", "kafka", 3),
  pulsar: () => firstAck("Pulsar, three bookies, to first ack", "pulsar", 2),
  matrix,
  load,
  check,
};

const [wanted] = new Command("npm run bench --")
  .addArgument(new Argument("[figure...]").choices(Object.keys(FIGURES)).default(Object.keys(FIGURES), "all"))
  .parse().processedArgs;

if (wanted.some((name) => name !== "check")) await provideFor(cases, localRuntime(), progress);
const rows = [];
for (const name of wanted) rows.push(...(await progress(`Measuring ${name}`, FIGURES[name])));
console.table(Object.fromEntries(rows.map(({ figure, ...columns }) => [figure, columns])));
