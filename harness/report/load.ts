import type { CaseResult } from "../runner/result.js";
import { counted } from "../support/words.js";

type Load = NonNullable<CaseResult["load"]>;

/** Below this share of the rate offered, a run tested less than was asked. */
const NEAR_THE_OFFER = 0.8;

const span = (values: number[]): string =>
  [...new Set([Math.min(...values), Math.max(...values)])].map((value) => counted(value)).join(" to ");

/** The rate reached and the peak in flight, over one case or several. */
export function loadInWords(loads: readonly Load[]): string {
  if (loads.length === 0) return "";
  const calm = loads.flatMap(({ eventsPerSecondBetweenFaults: rate, faults }) =>
    faults.length > 0 ? (rate ?? []) : [],
  );
  const offered = loads.flatMap(({ eventsPerSecondOffered }) => eventsPerSecondOffered ?? []);
  const details = [
    ...(calm.length > 0 ? [`${span(calm)} between faults`] : []),
    ...(offered.length > 0 ? [`${span(offered)} offered`] : []),
  ];
  const rate = `${span(loads.map(({ eventsPerSecond }) => eventsPerSecond))} events a second`;
  const inFlight = counted(Math.max(...loads.map(({ mostInFlight }) => mostInFlight)));
  return `${rate}${details.length > 0 ? ` (${details.join(", ")})` : ""}, and at most ${inFlight} in flight`;
}

/** Says so if a load fell well short of its offer with no fault to blame, by the case that fell furthest. */
export function shortfall(loads: readonly Load[]): string {
  const [worst] = loads
    .flatMap(({ eventsPerSecondBetweenFaults: reached, eventsPerSecondOffered: offered }) =>
      reached !== undefined && offered !== undefined && reached < NEAR_THE_OFFER * offered ? { reached, offered } : [],
    )
    .sort((a, b) => a.reached / a.offered - b.reached / b.offered);
  if (!worst) return "";
  const rates = `only ${counted(worst.reached)} of the ${counted(worst.offered)} events a second offered`;
  return `between faults the load reached ${rates}, as on a slow or busy machine. That changes no verdict`;
}

/** A case's load in one line, with what its first faults met. A schedule's faults have a table instead. */
export function loadLine({ load, chaos }: CaseResult, mostFaults = 3): string {
  if (!load) return "";
  const faults = chaos ? [] : load.faults;
  const met = faults
    .slice(0, mostFaults)
    .map(({ name, eventsMet, mostInFlight }) =>
      eventsMet === 0 ? `${name} met no send` : `${name} met ${counted(eventsMet)} (${counted(mostInFlight)} at once)`,
    );
  const omitted = faults.length - met.length;
  return [loadInWords([load]), ...met, ...(omitted > 0 ? [`the report has ${counted(omitted)} more`] : [])].join("; ");
}
