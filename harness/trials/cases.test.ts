import { describe, expect, test } from "@jest/globals";
import { LIBRARIES, libraryId } from "../clients/libraries/index.js";
import { JUDGED_IN } from "../clients/libraries/library.js";
import { refuseMalformed } from "../runner/refuse.js";
import { allows } from "../runner/verdict.js";
import { libraryCases } from "./cases.js";
import { choicesOf, chosenCases } from "./choose.js";
import { ownLibrary } from "./own-driver.js";
import { MISTAKES } from "./testing.js";

const chosen = (...names) => chosenCases(choicesOf(names));
const ids = (cases) => cases.map(({ id }) => id);
const lets = ({ expect: expected, tolerate: tolerated }, damage) => allows({ expected, tolerated }, damage);
const ALL = LIBRARIES.flatMap(libraryCases);

test("the fifteen libraries have well-formed cases, each as a producer and as a consumer", () => {
  expect(new Set(LIBRARIES.map(libraryId)).size).toBe(15);
  expect(new Set(ids(ALL)).size).toBe(ALL.length);
  for (const each of ALL) refuseMalformed(each, each.id);
  for (const library of LIBRARIES) {
    expect(ids(ALL)).toEqual(
      expect.arrayContaining(["concurrent", "crash"].map((trial) => `${libraryId(library)}/defaults-${trial}`)),
    );
  }
});

test.each(Object.keys(JUDGED_IN))("%s has a control: a library that it convicts, or a planted mistake", (trial) => {
  const convicts = ALL.some((each) => each.name === `${each.library.profile}-${trial}` && each.expect.length > 0);
  expect(convicts || MISTAKES.some(({ caughtIn }) => caughtIn === `own-${trial}`)).toBe(true);
});

test("every known damage belongs to a trial that runs, and to a promise that it judges", () => {
  for (const library of LIBRARIES) {
    const cases = libraryCases(library);
    for (const { name, producer, consumer, transactions } of library.profiles) {
      for (const { trials } of [producer, consumer, transactions].flatMap((usage) => usage?.damage ?? [])) {
        expect(cases.map((each) => each.name)).toEqual(expect.arrayContaining(trials.map((own) => `${name}-${own}`)));
      }
    }
  }
});

describe("a driver that promises nothing", () => {
  const cases = libraryCases(
    ownLibrary({ command: "true", broker: "kafka", roles: ["producer", "consumer"], promises: [] }),
  );
  const letting = (damage) => cases.filter((each) => lets(each, damage)).map(({ name }) => name);

  test("may still lose an event only with its leader, and skip one only by a crash", () => {
    expect(letting("lost-event")).toEqual(["own-leader-change"]);
    expect(letting("missing-effect")).toEqual(["own-crash"]);
  });

  test("may never invent or change one", () => {
    expect([...letting("phantom-event"), ...letting("changed-payload")]).toEqual([]);
  });
});

describe("choosing", () => {
  test("one case brings its driver's self-test and its twin", () => {
    expect(ids(chosen("redis/redis-py/safest-reply-timeout"))).toEqual([
      "redis/redis-py/self-test-producer",
      "redis/redis-py/safest-reply-timeout",
      "redis/redis-py/defaults-reply-timeout",
    ]);
  });

  test.each([
    ["java", ["kafka/java", "pulsar/java"]],
    ["kafka/java", ["kafka/java"]],
    ["confluent-kafka", ["kafka/librdkafka"]],
    ["@platformatic/kafka", ["kafka/platformatic"]],
    ["pulsar", ["pulsar/java", "pulsar/go", "pulsar/pulsar-client"]],
  ])("%s names %j", (name, libraries) => {
    expect(choicesOf([name]).map(({ library }) => libraryId(library))).toEqual(libraries);
  });

  test("another version is expected to have no defect of the pinned one, and is excused no other", () => {
    const cases = chosen("redis-py@5.0.0");
    expect(cases.filter((each) => each.expect.length > 0)).toEqual([]);
    expect(cases.every(({ library }) => library.version === "5.0.0")).toBe(true);
    expect(cases.filter((each) => each.name.startsWith("safest") && lets(each, "duplicate-event"))).toEqual([]);
    expect(chosen("redis-py").some((each) => each.expect.length > 0)).toBe(true);
  });

  test.each([
    [["kafkajz"], /no client library named "kafkajz"/],
    [["redis/sarama"], /no redis library/],
    [["java@4.0.0"], /kafka\/java or pulsar\/java/],
    [["kafkajs@latest"], /not a version/],
    [["kafkajs@file:../x"], /not a version|no client library/],
    [["kafkajs@"], /not a version/],
    [["kafkajs", "kafkajs@2.2.3"], /one version/],
    [["kafka/kafkajs/nothing"], /No case id starts with/],
  ])("%j is refused", (names, message) => {
    expect(() => chosen(...names)).toThrow(message);
  });
});
