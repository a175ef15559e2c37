import { brokerNamed } from "../brokers/index.js";
import type { Library, Profile } from "../clients/libraries/library.js";
import type { ClientPromise } from "../clients/libraries/promises.js";
import type { DriverRole } from "../clients/protocol.js";
import { UsageError } from "../support/errors.js";

export interface OwnDriver {
  /** For a shell. */
  command: string;
  broker: string;
  roles: readonly DriverRole[];
  promises: ClientPromise[];
  /** It has no time-out that a trial could outlast. */
  neverTimesOut?: boolean;
}

/** The user's driver as a library. Its settings are its own affair, and it gets the user's environment. */
export function ownLibrary({ command, broker, roles, promises, neverTimesOut }: OwnDriver): Library {
  if (command.trim() === "") throw new UsageError("--driver needs a command");
  const { title, court } = brokerNamed(broker);
  if (roles.includes("transactions") && !court.hasTransactions) throw new UsageError(`${title} has no transactions`);
  const profile: Profile = { name: "own" };
  for (const role of roles) profile[role] = { promises, neverTimesOut };
  return {
    broker,
    name: "driver",
    packageName: "your driver",
    profiles: [profile],
    driver: () => ({
      name: "driver",
      title: "your driver",
      install: () => Promise.resolve({ command: ["/bin/sh", "-c", command], env: process.env }),
      inspect: () => Promise.resolve({ state: "unneeded" }),
    }),
  };
}
