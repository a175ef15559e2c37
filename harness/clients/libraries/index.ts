import { NO_RECOVERY } from "../../history/anomalies.js";
import { UsageError } from "../../support/errors.js";
import { abridge } from "../../support/words.js";
import { GO_LIBRARIES } from "./go/index.js";
import { JAVA_LIBRARIES } from "./java/index.js";
import type { Library } from "./library.js";
import { NODE_LIBRARIES } from "./node/index.js";
import { PYTHON_LIBRARIES } from "./python/index.js";

export const LIBRARIES = [...JAVA_LIBRARIES, ...PYTHON_LIBRARIES, ...GO_LIBRARIES, ...NODE_LIBRARIES].sort(
  (one, other) => one.broker.localeCompare(other.broker),
);

export const libraryId = ({ broker, name }: Library): string => `${broker}/${name}`;

/** It becomes an argument of a package manager, where a path, a URL or a range would install something else. */
const VERSION = /^\d{1,4}(\.\d{1,4}){1,3}(-?[a-z][a-z\d.]{0,30})?$/i;

/** What was known of the pinned version may or may not be true of another. */
function inOtherVersion(library: Library, version: string): Library {
  if (!VERSION.test(version)) {
    throw new UsageError(
      `"${abridge(version)}" is not a version of ${library.name}. Give one such as ${library.version}.`,
    );
  }
  if (version === library.version) return library;
  const [defaults, ...others] = library.profiles;
  const general = structuredClone([defaults, ...others.filter((other) => !other.version)] as Library["profiles"]);
  const usages = general.flatMap(({ producer, consumer, transactions }) => [producer, consumer, transactions]);
  // A client that never comes back leaves nothing to judge, so that can be expected but not tolerated.
  for (const known of usages.flatMap((usage) => usage?.damage ?? [])) known.isRacy = !known.shows.includes(NO_RECOVERY);
  const own = others.filter((other) => other.version === version);
  return { ...library, version, isUnpinned: true, profiles: [...general, ...own] };
}

/** `NAME` or `NAME@VERSION`. Two brokers may each have a library of one name. */
export function librariesNamed(text: string, broker?: string): [Library, ...Library[]] {
  const [, name = text, version] = /^(.+)@v?([^@]*)$/s.exec(text) ?? [];
  const offered = LIBRARIES.filter((library) => library.broker === (broker ?? library.broker));
  const [first, ...others] = offered.filter((library) => [library.name, library.packageName].includes(name));
  if (!first) {
    const names = [...new Set(offered.map((library) => library.name))].join(", ");
    throw new UsageError(`There is no ${broker ?? "client"} library named "${abridge(name)}". Choose from: ${names}`);
  }
  if (version === undefined) return [first, ...others];
  if (others.length === 0) return [inOtherVersion(first, version)];
  throw new UsageError(`Say whose version ${abridge(version)} is: ${[first, ...others].map(libraryId).join(" or ")}`);
}
