import { afterEach, beforeEach, expect, jest, test } from "@jest/globals";
import { KAFKA } from "../brokers/kafka/program.js";
import { PULSAR } from "../brokers/pulsar/program.js";
import { REDIS } from "../brokers/redis/program.js";
import { UsageError } from "../support/errors.js";
import { imageFor } from "./docker/images.js";
import { POSTGRES } from "./install/postgres.js";

const ENGINE = { version: "27", capacity: { cores: 4, memoryBytes: 2 * 2 ** 30 } };
const findEngine = jest.fn();
jest.unstable_mockModule("./docker/engine.js", () => ({ findEngine, unlessGone: jest.fn() }));
jest.unstable_mockModule("./docker/labels.js", () => ({ removeAbandonedPods: jest.fn(), removePod: jest.fn() }));
jest.unstable_mockModule("./docker/index.js", () => ({
  dockerRuntime: (_engine, choice) => ({ name: "docker", image: (program) => imageFor(program, choice) }),
}));
// These tests pretend to be on other systems, so they must not judge this machine's runs.
jest.unstable_mockModule("./cleanup/index.js", () => ({ sweepAbandoned: async () => [], trackProcess: jest.fn() }));
const { chooseRuntime } = await import("./choose.js");

const { env, platform } = process;
const setPlatform = (value) => Object.defineProperty(process, "platform", { value });
beforeEach(() => {
  process.env = Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith("BROKERPROOF_")));
  findEngine.mockReset().mockResolvedValue(ENGINE);
  setPlatform("linux");
});
afterEach(() => {
  process.env = env;
  setPlatform(platform);
});

test.each([
  [ENGINE, "docker", "an engine answers (engine 27, with 4 cores and 2.0 GiB)"],
  [undefined, "local", "no container engine answers"],
  [{ elsewhere: "it is on another machine" }, "local", "it is on another machine"],
])("with the engine %j the default is %s, and it says why", async (engine, name, why) => {
  findEngine.mockResolvedValue(engine);
  expect(await chooseRuntime()).toMatchObject({ runtime: { name }, why: expect.stringContaining(why) });
});

test("the option outranks the variable, and local never asks for an engine", async () => {
  process.env.BROKERPROOF_RUNTIME = "local";
  expect((await chooseRuntime()).runtime.name).toBe("local");
  expect(findEngine).not.toHaveBeenCalled();
  expect((await chooseRuntime({ runtime: "docker" })).runtime.name).toBe("docker");
});

test("an image is the maker's unless an option or a variable names another or its version", async () => {
  process.env.BROKERPROOF_REDIS_IMAGE = "mirror.test/redis:7";
  process.env.BROKERPROOF_POSTGRES_VERSION = "16";
  process.env.BROKERPROOF_KAFKA_IMAGE = "outranked";
  process.env.BROKERPROOF_PULSAR_IMAGE = "";
  const { runtime } = await chooseRuntime({ versions: { kafka: "3.9.1" } });
  expect([REDIS, POSTGRES, KAFKA, PULSAR].map(runtime.image)).toEqual([
    "mirror.test/redis:7",
    "postgres:16",
    "apache/kafka:3.9.1",
    "apachepulsar/pulsar:4.2.4",
  ]);
});

test("built images stand in where none is named, and hold only the default version", async () => {
  process.env.BROKERPROOF_IMAGES = "built";
  process.env.BROKERPROOF_REDIS_IMAGE = "redis:7";
  const { runtime } = await chooseRuntime({ versions: { kafka: KAFKA.image.version, pulsar: "4.0.1" } });
  expect([REDIS, KAFKA].map(runtime.image)).toEqual(["redis:7", "localhost/brokerproof/kafka:built"]);
  expect(() => runtime.image(PULSAR)).toThrow("Drop one");
});

test.each([
  [{ BROKERPROOF_RUNTIME: "podman" }, "local or docker"],
  [{ BROKERPROOF_IMAGES: "yes" }, '"built"'],
  [{ BROKERPROOF_RUNTIME: "local", BROKERPROOF_REDIS_IMAGE: "redis:7" }, "the runtime is local"],
  [{ BROKERPROOF_REDIS_IMAGE: "redis:7", BROKERPROOF_REDIS_VERSION: "8" }, "Drop one"],
  [{ BROKERPROOF_REDIS_IMAGE: "../../info?" }, "not the name of an image"],
  [{ BROKERPROOF_REDIS_VERSION: "7 or 8" }, "not a version"],
])("%j is refused", async (variables, message) => {
  Object.assign(process.env, variables);
  await expect(chooseRuntime()).rejects.toThrow(UsageError);
  await expect(chooseRuntime()).rejects.toThrow(message);
});

test("with no engine, whatever needs one is refused, not run as local processes", async () => {
  findEngine.mockResolvedValue(undefined);
  await expect(chooseRuntime({ runtime: "docker" })).rejects.toThrow("No container engine answers");
  await expect(chooseRuntime({ images: { redis: "redis:7" } })).rejects.toThrow("No container engine answers");
  setPlatform("darwin");
  await expect(chooseRuntime()).rejects.toThrow("No container engine answers");
  await expect(chooseRuntime({ runtime: "local" })).rejects.toThrow("need Linux");
});
