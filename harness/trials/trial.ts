import type { Handling } from "../app/worker/handling.js";
import type { Court } from "../brokers/court.js";
import type { TrialName } from "../clients/libraries/library.js";
import type { CommandClientSpec, DriverOptions, DriverRole } from "../clients/protocol.js";
import type { Experiment, Setup } from "../runner/case.js";
import type { Run } from "../runner/run.js";

/** The library on trial, as a story gets it. */
export interface Defendant {
  court: Court;
  /** A client in the trial's role, on the case's topic. */
  client: (options?: Partial<Pick<DriverOptions, "name" | "timeoutMs">>) => Promise<CommandClientSpec>;
}

/** A story that any library can be put through. */
export interface LibraryTrial extends Pick<Experiment, "shows" | "loadIsFault" | "bite"> {
  name: TrialName | `self-test-${DriverRole}`;
  role: DriverRole;
  /** By default one partition on the smallest cluster. */
  setup?(court: Court): Setup;
  /** By default an inbox absorbs repeats, so that they are judged in the log alone. */
  handling?: Handling;
  /** It runs only for a profile that names it. */
  isOptIn?: boolean;
  outlastsTimeouts?: boolean;
  story(run: Run, defendant: Defendant): Promise<void>;
}
