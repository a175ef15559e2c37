import { brokerNamed } from "../brokers/index.js";
import { libraryId } from "../clients/libraries/index.js";
import { JUDGED_IN, type Library, type Profile, type TrialName, type Usage } from "../clients/libraries/library.js";
import { driverOf, libraryClient, usageInWords } from "../clients/libraries/open.js";
import { isPromised, TERMS_OF, type ClientPromise } from "../clients/libraries/promises.js";
import { needing } from "../cluster/cluster.js";
import { NO_RECOVERY, type DamageName } from "../history/anomalies.js";
import type { Case } from "../runner/case.js";
import { allows } from "../runner/verdict.js";
import { CONSUMER_TRIALS } from "./consumer.js";
import { PRODUCER_TRIALS } from "./producer.js";
import { SELF_TESTS } from "./self-test.js";
import { TRANSACTION_TRIALS } from "./transactions.js";
import type { Defendant, LibraryTrial } from "./trial.js";

const TRIALS = [...PRODUCER_TRIALS, ...CONSUMER_TRIALS, ...TRANSACTION_TRIALS];
const RECOVERY_MS = 90_000;

const judgedIn = ({ name }: LibraryTrial): ClientPromise[] => (name in JUDGED_IN ? JUDGED_IN[name as TrialName] : []);

/** Damage that was known must appear, damage that breaks no promise may, and any other fails the case. */
function expectationOf(trial: LibraryTrial, { promises, damage = [] }: Usage) {
  const promised = judgedIn(trial).filter((name) => isPromised(name, promises));
  const known = damage.filter(({ trials }) => trials.includes(trial.name as TrialName));
  const reasons = new Map<DamageName, string>();
  for (const name of judgedIn(trial)) {
    const { brokenBy } = TERMS_OF[name];
    const why = known.find(({ shows }) => shows.some((shown) => brokenBy.includes(shown)))?.why;
    const excuse = why ?? (promised.includes(name) ? undefined : `on these settings it doesn't promise ${name}`);
    if (excuse) for (const damageName of brokenBy) reasons.set(damageName, excuse);
  }
  const expect = known.flatMap(({ shows, isRacy }) => (isRacy ? [] : shows));
  const tolerated = [...reasons].filter(([name]) => name !== NO_RECOVERY && !expect.includes(name));
  return { promised, expect, tolerate: Object.fromEntries(tolerated), why: known.map(({ why }) => why) };
}

function caseOf(library: Library, profile: Profile, usage: Usage, trial: LibraryTrial, name: string): Case {
  const { court } = brokerNamed(library.broker);
  const { version = library.version } = profile;
  const { role } = trial;
  const judged = judgedIn(trial);
  const { settings = {} } = usage;
  const driver = driverOf(library, version);
  const setup = trial.setup?.(court) ?? court.single(1);
  const { promised, why, ...expectation } = expectationOf(trial, usage);
  const own = TRIALS.filter((other) => usageIn(profile, other));
  const trials = judged.map((promise) => [promise, own.filter((other) => judgedIn(other).includes(promise)).length]);
  const terms = { judged, promised, trials: Object.fromEntries(trials) as Record<ClientPromise, number> };
  return {
    ...setup,
    ...expectation,
    cluster: needing(setup.cluster, "tap"),
    id: `${libraryId(library)}/${name}`,
    name,
    shows: [trial.shows, ...why.map((each) => `Known: ${each}.`)].join(" "),
    setting: usageInWords(library, version, settings),
    bite: trial.bite,
    loadIsFault: trial.loadIsFault,
    recoveryMs: judged.includes("recovers") ? RECOVERY_MS : undefined,
    handling: trial.handling ?? { inbox: "same-transaction" },
    driver,
    library: { name: library.name, version, profile: profile.name, role, settings, known: why, ...terms },
    story(run) {
      const endpoint = run.topic.endpoint();
      const client: Defendant["client"] = (options) =>
        libraryClient(driver, { ...endpoint, role, settings, name: `${endpoint.label}-${role}`, ...options });
      return trial.story(run, { court, client });
    },
  };
}

/** Undefined if the profile is not put through the trial. */
function usageIn(profile: Profile, { role, name, isOptIn, outlastsTimeouts }: LibraryTrial): Usage | undefined {
  const usage = profile[role];
  if (outlastsTimeouts && usage?.neverTimesOut) return undefined;
  return (usage?.only?.includes(name as TrialName) ?? !isOptIn) ? usage : undefined;
}

/** A case that expects no damage has as its twins those of the same trial that show what it must not. */
function withTwinIds(cases: Case[]): Case[] {
  return cases.map((own) => {
    const expectation = { expected: own.expect, tolerated: own.tolerate };
    const twins = cases.filter(({ expect }) => expect.some((name) => !allows(expectation, name)));
    return own.expect.length === 0 ? { ...own, twinIds: twins.map(({ id }) => id) } : own;
  });
}

export const isSelfTest = ({ name }: Pick<Case, "name">): boolean => SELF_TESTS.some((test) => test.name === name);

/** Its driver's self-tests, and then each trial on each of its profiles. */
export function libraryCases(library: Library): Case[] {
  const [defaults] = library.profiles;
  const selfTests = SELF_TESTS.flatMap((test) => {
    const usage = defaults[test.role];
    return usage ? caseOf(library, defaults, usage, test, test.name) : [];
  });
  const tried = TRIALS.flatMap((trial) =>
    withTwinIds(
      library.profiles.flatMap((profile) => {
        const usage = usageIn(profile, trial);
        return usage ? caseOf(library, profile, usage, trial, `${profile.name}-${trial.name}`) : [];
      }),
    ),
  );
  return [...selfTests, ...tried];
}
