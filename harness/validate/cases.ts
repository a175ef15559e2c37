import { needing } from "../cluster/cluster.js";
import type { Assessment } from "../config/assessment.js";
import { settingInWords } from "../config/explain.js";
import { isReleaseOf, versionThatRan } from "../config/fork.js";
import { ANOMALY_NAMES, type AnomalyName } from "../history/anomalies.js";
import { defineCases, type Case } from "../runner/case.js";
import type { Run } from "../runner/run.js";
import type { Confirmed, RiggedScenario } from "../scenarios/rig.js";
import { Trial } from "../scenarios/trial.js";
import { findSetting, type ClusterConfig } from "../settings/model.js";
import { BROKEN_BY, type PromiseName } from "../settings/promises.js";

const STORY_DEADLINE_MS = 300_000;

async function readVersion(run: Run, { broker, settings }: ClusterConfig): Promise<Confirmed[]> {
  const expected = findSetting(settings, "layout", "version")?.value;
  if (expected === undefined) return [];
  const ran = versionThatRan(broker, await run.cluster.versions());
  return [{ name: "version", expected, actual: ran && isReleaseOf(ran, expected) ? expected : ran }];
}

/** A cluster that doesn't run with the settings that were read would give a verdict on some other config. */
async function confirmSettings(run: Run, { config, rig }: Assessment): Promise<void> {
  const confirmed = [...(await rig.readBack(run)), ...(await readVersion(run, config))];
  const state = Object.fromEntries(confirmed.map(({ name, actual }) => [name, actual ?? null]));
  const wrong = confirmed.filter(
    ({ expected, actual }) => expected !== actual && Number(expected || NaN) !== Number(actual || NaN),
  );
  if (wrong.length > 0) {
    const list = wrong.map(({ name, expected, actual }) => `${name} is ${actual ?? "not reported"}, not ${expected}`);
    throw new Error(`the running cluster doesn't have the settings that were read: ${list.join("; ")}`);
  }
  run.record({ type: "probe", moment: "settings", state });
  run.claim("the running cluster reports the settings that were applied", true);
}

/** A scenario as a safe case in which only damage to the judged promises counts. */
export function caseFor(
  row: string,
  assessment: Assessment,
  scenario: RiggedScenario,
  judged: readonly PromiseName[],
): Case {
  const { config, rig, weaknesses } = assessment;
  const foreseen = weaknesses.flatMap(({ faults, promises }) => (faults.includes(scenario.name) ? promises : []));
  const damage = judged.flatMap((promise): AnomalyName[] => BROKEN_BY[promise]);
  const tolerated = ANOMALY_NAMES.filter((name) => !damage.includes(name));
  const [made] = defineCases(row, rig.setup.cluster, [
    {
      ...rig.setup,
      ...scenario.setup,
      driver: rig.driver,
      consumer: { batching: true },
      name: scenario.name,
      scenario: scenario.name,
      shows: `${scenario.shows} Judged for: ${judged.join(", ")}.`,
      setting: settingInWords(config),
      expect: [],
      tolerate: Object.fromEntries(tolerated.map((name) => [name, `it doesn't break ${judged.join(" or ")}`])),
      handling: { inbox: "same-transaction" },
      withinMs: STORY_DEADLINE_MS + 4 * rig.resumesWithinMs,
      async story(run) {
        await confirmSettings(run, assessment);
        await scenario.story(
          run,
          new Trial(
            run,
            { judged, foreseen, room: rig.room },
            () => scenario.startSender?.(run) ?? rig.startSender(run),
          ),
        );
      },
    },
  ]);
  if (!made) throw new Error(`${scenario.name} made no case`);
  return scenario.needsTap ? { ...made, cluster: needing(made.cluster, "tap") } : made;
}
