import type { Cluster, Roles } from "../cluster/cluster.js";
import type { Installable, Program } from "../runtime/program.js";
import type { Rig } from "../scenarios/rig.js";
import type { Demands } from "../settings/promises.js";
import type { ConfigRules } from "../settings/rules.js";
import type { Values } from "../settings/values.js";
import type { Weakness } from "../settings/weakness.js";
import type { ChaosProfile } from "./chaos-profile.js";
import type { Court } from "./court.js";
import type { LiveReader } from "./live.js";
import type { VerifyTarget } from "./verify-target.js";

/** Another maker's server that takes the broker's settings and its clients. */
export interface Fork {
  program: Program;
  /** The release lines that are known to run, oldest first. The last runs where the files name none. */
  lines: readonly [string, ...string[]];
}

/** All that is known about one broker. `index.ts` lists them. */
export interface Broker<C extends Cluster = Cluster> {
  /** In case ids, flags and schedules. */
  name: string;
  title: string;
  /** What its nodes run. */
  program: Program;
  fork?: Fork;
  /** Its client library, where npm alone can't be relied on to install that. */
  nativeClient?: Installable<string>;
  roles: Roles<C>;
  rules: ConfigRules;
  /** For `validate --from`. */
  live: LiveReader;
  /** A config as a cluster, and the scenarios that fit it. */
  rig(values: Values, demands: Demands, weaknesses: readonly Weakness[]): Rig<C>;
  chaos: ChaosProfile<C>;
  verify: VerifyTarget<C>;
  court: Court<C>;
}
