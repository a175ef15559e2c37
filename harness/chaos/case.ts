import { brokerNamed } from "../brokers/index.js";
import { librarySender } from "../brokers/library-sender.js";
import { needing } from "../cluster/cluster.js";
import { kindNamed, needsOwnDisks, needsTap } from "../faults/catalogue.js";
import type { Case } from "../runner/case.js";
import { RECOVERY_DEADLINE_MS } from "../runner/recovery.js";
import { counted } from "../support/words.js";
import { setupFrom } from "./config.js";
import { play, type PlayOptions } from "./play.js";
import type { Schedule } from "./schedule.js";

/** A schedule as a case for the runner, with the id `broker/row/name`. */
export function chaosCase(schedule: Schedule, row: string, name: string, options: PlayOptions = {}): Case {
  const { broker, config, load, faults } = schedule;
  const profile = brokerNamed(broker).chaos;
  const kinds = faults.map(({ kind }) => kind);
  const ownDisks = needsOwnDisks(kinds);
  const own = config && setupFrom(broker, config, ownDisks, load);
  const loaded = profile.underLoad(own?.setup ?? profile.safe(ownDisks));
  const upgrades = kinds.some((kind) => kindNamed(kind).upgrades);
  const upgradable = upgrades ? profile.upgradable?.(loaded.cluster, own?.values.text("layout", "version")) : undefined;
  const setup = { ...loaded, cluster: upgradable ?? loaded.cluster };
  const sender = schedule.client === undefined ? undefined : librarySender(broker, schedule.client, own?.values);
  const movesKeys = (sender !== undefined || !profile.pinsKeys) && kinds.some((kind) => kindNamed(kind).movesKeys);
  const transactions = load === "transactions" ? profile.pipeline : undefined;
  const fitted = { ...setup, ...transactions?.fit(setup, own?.values) };
  const pipeline = transactions && { profile: transactions, topicSettings: fitted.topic };
  const isEphemeral = own?.values.isPersistent === false;
  const kept = pipeline ? "goes through exactly one committed transaction, whose output is" : "is kept, and";
  return {
    ...fitted,
    cluster: needsTap(kinds) ? needing(fitted.cluster, "tap") : fitted.cluster,
    ...(sender && {
      driver: sender.driver,
      producer: undefined,
      setting: `${fitted.setting}; sent by ${sender.inWords}`,
    }),
    id: `${broker}/${row}/${name}`,
    name,
    shows: `Through ${counted(faults.length, "fault")}, every acknowledged event ${kept} applied once${movesKeys ? "" : " and in order"}.`,
    expect: [],
    // A copy that the inbox failed to absorb is a duplicate-effect.
    tolerate: {
      "duplicate-event": "a send whose answer was lost is sent again, and the inbox absorbs the copy",
      ...(movesKeys && { "reordered-effect": "a new partition moves keys away from their older events" }),
    },
    handling: { inbox: "same-transaction" },
    // A replay starts on a new cluster, so every run does.
    spoilsCluster: true,
    forgetsEvents: true,
    windsDown: true,
    withinMs: Infinity,
    recoveryMs: schedule.recoveryMs ?? RECOVERY_DEADLINE_MS,
    story: (run) => play(run, schedule, { ...options, isEphemeral, pipeline, sender, room: own?.room }),
  };
}
