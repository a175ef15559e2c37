import { describe, expect, test } from "@jest/globals";
import { BROKER_NAMES, brokerNamed } from "../brokers/index.js";
import { kindNamed, KINDS } from "../faults/catalogue.js";
import { DEFAULT_KINDS, generateSchedule } from "./generate.js";
import { endOf, episodesOf, nameOf, rolesUnder, scheduleFile } from "./schedule.js";

const MINUTE = 60_000;
const generate = (broker, seed, more = {}) =>
  generateSchedule({ broker, seed, durationMs: 10 * MINUTE, eventsPerSecond: 40, kinds: DEFAULT_KINDS, ...more });
const seeds = Array.from({ length: 30 }, (_, seed) => seed);

test("a seed keeps its meaning", () => {
  const { faults } = generate("kafka", 7, { durationMs: MINUTE });
  expect(faults.map((fault) => `${fault.atMs}+${fault.forMs} ${nameOf(fault)}`)).toMatchInlineSnapshot(`
   [
     "2000+6200 worker-pause worker:progressed",
     "2500+5200 postgres-kill",
     "3000+6700 partition followers",
     "9200+5000 disk-wipe leader",
     "23200+4900 worker-crash worker:committed",
     "23700+5400 postgres-lost-reply",
     "24200+7100 one-way-partition leader",
     "40300+5000 kill controller",
   ]
  `);
});

describe.each(BROKER_NAMES)("%s", (broker) => {
  const fitting = KINDS.filter((kind) => rolesUnder(undefined, kind, broker).length > 0);

  test("seeds differ, and a longer run adds to the same faults", () => {
    const short = generate(broker, 1, { durationMs: 3 * MINUTE }).faults;
    expect(generate(broker, 1).faults.slice(0, short.length)).toEqual(short);
    expect(generate(broker, 2, { durationMs: 3 * MINUTE }).faults).not.toEqual(short);
  });

  test("every schedule is a valid file that ends in time and opens by stranding the leader", () => {
    for (const seed of seeds) {
      const schedule = generate(broker, seed, { kinds: KINDS });
      expect(scheduleFile.parse(schedule)).toEqual(schedule);
      expect(endOf(schedule.faults)).toBeLessThanOrEqual(schedule.durationMs);
      expect(episodesOf(schedule.faults)[0].slice(-2).map(nameOf)).toEqual([
        "partition followers",
        `disk-wipe ${brokerNamed(broker).roles.writer}`,
      ]);
    }
  });

  test("an episode that loses a disk fails no other node", () => {
    const episodes = seeds.flatMap((seed) => episodesOf(generate(broker, seed, { kinds: KINDS }).faults));
    for (const episode of episodes) {
      const onNodes = episode.filter(
        ({ kind, role }) => ["node", "disk", "cluster"].includes(kindNamed(kind).group) && role !== "followers",
      );
      const losesDisk = episode.some(({ kind }) => kindNamed(kind).losesData);
      expect(onNodes.length).toBeLessThanOrEqual(losesDisk ? 1 : 2);
    }
  });

  test("half an hour has every kind and every role", () => {
    const { faults } = generate(broker, 3, { durationMs: 30 * MINUTE, kinds: KINDS });
    expect(new Set(faults.map(({ kind }) => kind))).toEqual(new Set(fitting));
    expect(faults.map(({ role }) => role)).toEqual(
      expect.arrayContaining(Object.keys(brokerNamed(broker).roles.holders)),
    );
  });

  test.each(fitting)("narrowed to %s, even the shortest run has it and nothing else", (kind) => {
    for (const durationMs of [1000, 5 * MINUTE]) {
      const { faults } = generate(broker, 1, { kinds: [kind], durationMs });
      expect([...new Set(faults.map((fault) => fault.kind))]).toEqual([kind]);
    }
  });
});

test.each([
  ["redis", "reassign"],
  ["redis", "add-partitions"],
  ["pulsar", "rolling-upgrade"],
  ["kafka", "add-partitions", "transactions"],
])("%s refuses a run of %s alone", (...[broker, kind, load]) => {
  expect(() => generate(broker, 1, { kinds: [kind], load })).toThrow(`--faults ${kind} doesn't apply to ${broker}`);
});

test("a cluster is upgraded once", () => {
  for (const kinds of [KINDS, ["rolling-upgrade"]]) {
    const { faults } = generate("redis", 1, { kinds, durationMs: 60 * MINUTE });
    expect(faults.filter(({ kind }) => kind === "rolling-upgrade")).toHaveLength(1);
  }
});
