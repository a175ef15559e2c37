import { NO_RECOVERY, type AnomalyName } from "../history/anomalies.js";
import type { CaseResult } from "../runner/result.js";
import { allows } from "../runner/verdict.js";
import { abridge, counted, duration } from "../support/words.js";
import { anomalyNames, isOfService, someOf } from "./wording.js";

type Schedule = NonNullable<CaseResult["chaos"]>;

const LOSSES: readonly AnomalyName[] = ["lost-event", "vanished-event"];
const CANNOT_TOUCH_THE_LOG = /^(postgres|worker|publisher)/;
const MOST_NAMED = 4;

const injectedIn = ({ faults }: Schedule, episode: number | undefined) =>
  faults.filter((fault) => fault.episode === episode && fault.target !== undefined);

const named = ({ number, kind, role, target = role }: Schedule["faults"][number]): string =>
  `#${number} ${kind}${target === role ? "" : ` of ${role} (${abridge(target, 40)})`}`;

/**
 * A loss can take the events of earlier episodes with it, and the run stops at its first sign, so it is put down to the
 * last episode that lost any. Other damage is put down to the episode that has the most of it.
 */
function likelyFaults(result: CaseResult, schedule: Schedule): Schedule["faults"] {
  const gravest = anomalyNames(result).find((name) => !allows(result, name));
  if (!gravest)
    return result.reason?.includes(NO_RECOVERY) ? injectedIn(schedule, schedule.faults.at(-1)?.episode) : [];
  const found = (schedule.damage ?? []).filter(({ anomaly }) => anomaly === gravest);
  const isLoss = LOSSES.includes(gravest);
  const [likeliest] = found.sort((a, b) => (isLoss ? b.episode - a.episode : b.events - a.events));
  const faults = likeliest ? injectedIn(schedule, likeliest.episode) : [];
  const able = faults.filter(({ role }) => !isLoss || !CANNOT_TOUCH_THE_LOG.test(role));
  return able.length > 0 ? able : faults;
}

/** The faults that a story injected, or those of a failed schedule that are the likeliest cause. The text may be empty. */
export function faultInWords(result: CaseResult): [label: string, text: string] {
  const { chaos, load, outcome } = result;
  if (!chaos) {
    // A service meets many faults in a window, and the reason names the one that did the damage.
    const faults = isOfService(result) ? [] : (load?.faults ?? []);
    const names = [...new Set(faults.map(({ name, target }) => `${name} on ${target}`))];
    return [names.length > 1 ? "Faults" : "Fault", someOf(names, MOST_NAMED)];
  }
  const faults = outcome === "fail" ? likelyFaults(result, chaos) : [];
  const [first] = faults;
  if (!first) return ["Likely fault", ""];
  const when = `in episode ${first.episode ?? 1}, from ${duration(first.injectedAtMs ?? first.atMs)}`;
  return ["Likely fault", `${faults.map(named).join(" with ")}, ${when}`];
}

/** The unexpected damage of each episode that has any, with all that was injected in it. */
export function damageByEpisode(result: CaseResult): { episode: number; damage: string; faults: string }[] {
  const { chaos } = result;
  if (!chaos) return [];
  const found = (chaos.damage ?? []).filter(({ anomaly }) => !allows(result, anomaly));
  return [...new Set(found.map(({ episode }) => episode))]
    .sort((a, b) => a - b)
    .map((episode) => ({
      episode,
      damage: found
        .flatMap((own) => (own.episode === episode ? `${counted(own.events)} ${own.anomaly}` : []))
        .join(", "),
      faults: injectedIn(chaos, episode).map(named).join(", "),
    }));
}
