import type { Cluster } from "../cluster/cluster.js";
import type { Experiment } from "../runner/case.js";
import type { Run } from "../runner/run.js";
import type { PromiseName } from "../settings/promises.js";
import type { ScenarioName } from "../settings/weakness.js";
import { flag, onlyFields, refuseUnless } from "../support/fields.js";
import { Trial, type TrialTerms } from "./trial.js";

/** A story that any config can be put through. The matrix tells it with chosen settings, and `validate` with the user's. */
export interface Scenario<C extends Cluster = Cluster> {
  name: ScenarioName;
  shows: string;
  threatens: PromiseName[];
  /** Where it is seen to do damage: an unsafe case of the matrix, or a config that the tests give to `validate`. */
  control: string;
  needsTap?: boolean;
  story(run: Run<C>, trial: Trial): Promise<void>;
}

/** A scenario as the story of a case, whose own producer sends. */
export function tell<C extends Cluster>(
  scenario: Scenario<C>,
  terms: Pick<TrialTerms, "acknowledges"> = {},
): Pick<Experiment<C>, "scenario" | "story"> {
  refuseUnless(onlyFields({ acknowledges: flag }), terms, "tell");
  const all = { judged: scenario.threatens, foreseen: [], ...terms };
  return {
    scenario: scenario.name,
    story: (run) => scenario.story(run, new Trial(run, all, () => run.startPublisher())),
  };
}
