import type { LoadRoom } from "../app/publisher/load.js";
import type { DescribedSetup } from "../brokers/chaos-profile.js";
import { brokerNamed } from "../brokers/index.js";
import { Assessment, refuseIdleAcceptance } from "../config/assessment.js";
import { rulesOf } from "../config/catalog.js";
import { settingInWords } from "../config/explain.js";
import { loadCluster } from "../config/groups.js";
import type { ConfigFlags } from "../config/load.js";
import { resolve } from "../config/resolve.js";
import type { ClusterConfig, Scope } from "../settings/model.js";
import { parseDemands } from "../settings/promises.js";
import { Values } from "../settings/values.js";
import { UsageError } from "../support/errors.js";
import { abridge } from "../support/words.js";
import type { LoadName, Schedule } from "./schedule.js";

type Settings = NonNullable<Schedule["config"]>;

function refuseConflicts({ conflicts }: ClusterConfig): void {
  if (conflicts.length === 0) return;
  const lines = conflicts.map(
    ({ reason, settings }) => `  ${reason} (${settings.map(({ source }) => source).join(", ")})`,
  );
  throw new UsageError(["These settings can't run:", ...lines].join("\n"));
}

export interface OwnConfig {
  broker: string;
  /** The settings in effect, which are all behaviours: no address, path or secret gets into a schedule. */
  config: Settings;
  client?: string;
  /** What the rules hold against the config. Random faults that happen to miss it don't clear it. */
  doubts: string[];
  accepted: string[];
}

const promisesOf = (load?: LoadName): string[] => ["no-loss", "ordered", ...(load === "transactions" ? [load] : [])];

export async function loadSettings(
  files: readonly string[],
  flags: ConfigFlags,
  cutsPower: boolean,
  load?: LoadName,
): Promise<OwnConfig> {
  const options = { ...flags, require: [...promisesOf(load), ...(cutsPower ? ["power-loss"] : [])] };
  const { config } = await loadCluster(files, options);
  refuseConflicts(config);
  const demands = parseDemands(options);
  const assessment = new Assessment(config, demands);
  refuseIdleAcceptance(demands, assessment.riskySettings);
  const settings: Settings = {};
  for (const { scope, key, value } of config.settings) (settings[scope] ??= {})[key] = value;
  const doubts = new Set(demands.promises.flatMap((promise) => assessment.doubtsAbout(promise)));
  return {
    broker: config.broker,
    config: settings,
    client: config.client,
    doubts: [...doubts],
    accepted: demands.accepted,
  };
}

/** A schedule may come from anyone, so its settings pass the same allow-list as a config file's. */
export function configFrom(broker: string, settings: Settings, load?: LoadName): ClusterConfig {
  const entries = [brokerNamed(broker).chaos.implied(Number(settings.layout?.nodes)), settings]
    .flatMap((own) => Object.entries(own))
    .flatMap(([scope, values]) =>
      Object.entries(values).map(([key, value]) => ({ scope: scope as Scope, key, value, source: `config.${scope}` })),
    );
  const name = "schedule";
  const config = resolve({ broker, name, aliases: [], parts: [{ broker, name, entries }] }, []);
  const [refused] = [...config.notApplied, ...config.unresolved];
  if (refused)
    throw new UsageError(`The schedule's setting ${abridge(refused.key)} can't be applied: ${refused.reason}`);
  if (load === "transactions") rulesOf(broker).checkTransactions?.(config);
  refuseConflicts(config);
  return config;
}

export function setupFrom(
  broker: string,
  settings: Settings,
  ownDisks: boolean,
  load?: LoadName,
): { setup: DescribedSetup; values: Values; room?: LoadRoom } {
  const config = configFrom(broker, settings, load);
  const values = new Values(config);
  const { setup, room } = new Assessment(config, parseDemands({ require: promisesOf(load) })).rig;
  const described = { ...setup, setting: settingInWords(config) };
  return {
    setup: brokerNamed(broker).chaos.configured(described, values, ownDisks),
    values,
    room,
  };
}
