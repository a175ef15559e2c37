import { createHash, randomInt } from "node:crypto";
import { Command, InvalidArgumentError, Option } from "commander";
import { BROKER_NAMES } from "../brokers/index.js";
import type { OwnConfig } from "../chaos/config.js";
import { DEFAULT_KINDS, generateSchedule } from "../chaos/generate.js";
import { LOADS, mostEventsOf, rateThatFits, RATES, whyNoLoad, type LoadName } from "../chaos/schedule.js";
import { KINDS, needsOwnDisks } from "../faults/catalogue.js";
import type { Shard } from "../runner/select.js";
import { UsageError } from "../support/errors.js";
import { abridge, counted, duration } from "../support/words.js";
import { jobsOption, positiveInteger, shardOption, withLiveOptions, type LiveOptions } from "./options.js";
import {
  parseDuration,
  printPlans,
  ScheduleRun,
  settingsFrom,
  upTo,
  withClient,
  withConfigOptions,
  type ConfigOptions,
  type NamedSchedule,
} from "./schedules.js";

interface ChaosOptions extends LiveOptions, ConfigOptions {
  broker?: string[];
  seed?: number;
  seeds?: number;
  duration?: number;
  faults?: string[];
  load?: LoadName;
  rate?: number;
  recovery?: number;
  plan?: boolean;
  shard?: Shard;
}

const MOST_SEEDS = 1000;
const USUAL_DURATION_MS = 600_000;

/** Names with commas between them, or `all`. They come back in the order of `known`. */
const someOf =
  (known: readonly string[]) =>
  (text: string, earlier: string[] = []): string[] => {
    const names = text.split(",").map((name) => name.trim());
    const unknown = names.find((name) => name !== "all" && !known.includes(name));
    if (unknown !== undefined) {
      throw new InvalidArgumentError(`There is no "${abridge(unknown)}". Choose from: all, ${known.join(", ")}.`);
    }
    return known.filter((name) => names.includes("all") || names.includes(name) || earlier.includes(name));
  };

function parseSeed(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Give a whole number of at most 15 digits.");
  return Number(text);
}

function parseRate(text: string): number {
  const rate = positiveInteger(text);
  if (rate >= RATES.least && rate <= RATES.most) return rate;
  throw new InvalidArgumentError(`Give a rate from ${RATES.least} to ${RATES.most}.`);
}

function rateFor(durationMs: number, { rate: asked, load }: ChaosOptions): number {
  const fitting = rateThatFits(durationMs, mostEventsOf(load));
  if (asked === undefined || asked <= fitting) return asked ?? Math.min(RATES.usual, fitting);
  throw new UsageError(
    `--rate ${asked} for ${duration(durationMs)} is more than the ${counted(mostEventsOf(load), "event")} that one seed holds. ` +
      `Give --rate ${fitting} or less, or a shorter --duration and more --seeds.`,
  );
}

/** This shard's schedules, and a name for the whole job that every shard of it gives alike. */
async function planJob(options: ChaosOptions): Promise<{ schedules: NamedSchedule[]; job: string; own?: OwnConfig }> {
  const { shard, load, faults: kinds = DEFAULT_KINDS } = options;
  const { duration: durationMs = USUAL_DURATION_MS, seeds = Math.min(shard?.count ?? 1, MOST_SEEDS) } = options;
  const eventsPerSecond = rateFor(durationMs, options);
  if (shard && options.seed === undefined) throw new UsageError("--shard needs --seed, so that all shards agree");
  const own = await settingsFrom(options, needsOwnDisks(kinds), load);
  const brokers = options.broker ?? (own ? [own.broker] : []);
  if (brokers.length === 0) throw new UsageError(`Give --broker (${BROKER_NAMES.join(", ")} or all), or --config`);
  if (own && brokers.join() !== own.broker) {
    throw new UsageError(`--broker is ${brokers.join()}, but the config is for ${own.broker}`);
  }
  const [refusal] = brokers.flatMap((broker) => whyNoLoad(broker, load) ?? []);
  if (refusal) throw new UsageError(`--load ${load}: ${refusal}`);

  const { seed: first = randomInt(1_000_000) } = options;
  const runs = brokers.flatMap((broker) => Array.from({ length: seeds }, (_, at) => ({ broker, seed: first + at })));
  if (shard && shard.count > runs.length) {
    throw new UsageError(`${shard.count} shards are more than the ${counted(runs.length, "run")}; raise --seeds`);
  }
  const recipe = { durationMs, eventsPerSecond, kinds, load };
  const shared = { recoveryMs: options.recovery, ...(own && { broker: own.broker, config: own.config }) };
  const client = options.client ?? own?.client;
  const schedules = runs
    .filter((_, at) => !shard || at % shard.count === shard.index - 1)
    .map((run) => ({
      name: `seed-${run.seed}`,
      schedule: withClient({ ...generateSchedule({ ...run, ...recipe }), ...shared }, client),
    }));
  const job = createHash("sha256").update(JSON.stringify([runs, recipe, { ...shared, client }]));
  return { schedules, own, job: `chaos ${job.digest("hex").slice(0, 12)}` };
}

const OPT_IN = KINDS.filter((kind) => !DEFAULT_KINDS.includes(kind));

function narrowingOf({ faults = DEFAULT_KINDS }: ChaosOptions): string[] {
  const { length } = DEFAULT_KINDS.filter((kind) => !faults.includes(kind));
  return length > 0 ? [`--faults left out ${length} of the ${DEFAULT_KINDS.length} usual kinds`] : [];
}

async function chaos(options: ChaosOptions): Promise<void> {
  const { schedules, job, own } = await planJob(options);
  if (options.plan) {
    printPlans(schedules, options);
    return;
  }
  const { shard } = options;
  const run = await ScheduleRun.open("chaos", schedules, { ...options, share: shard && { ...shard, of: job } }, own);
  await Promise.all(schedules.map((named) => run.run(named)));
  await run.close(narrowingOf(options));
}

export function chaosCommand(): Command {
  const command = new Command("chaos")
    .description("inject random faults under load, then heal, drain and judge every event")
    .option("--broker <names>", `${BROKER_NAMES.join(", ")}, several with commas, or all`, someOf(BROKER_NAMES))
    .option("--seed <n>", "decides the faults (default: a random one)", parseSeed)
    .option("--seeds <count>", "run this many seeds, from --seed up (default: 1, or one a shard)", upTo(MOST_SEEDS))
    .option("--duration <time>", "of each seed's load (default: 10m)", parseDuration)
    .option("--faults <kinds>", `with commas, or all (default: all but ${OPT_IN.join(", ")})`, someOf(KINDS))
    .addOption(new Option("--load <name>", "transactions adds a transactional stage (default: events)").choices(LOADS))
    .option("--rate <n>", `events a second to offer (default: ${RATES.usual}, or what fits a long run)`, parseRate)
    .option("--recovery <time>", "what the cluster gets after each episode (default: 2m)", parseDuration)
    .option("--plan", "only print the schedule")
    .addOption(shardOption());
  return withLiveOptions(withConfigOptions(command)).addOption(jobsOption()).action(chaos);
}
