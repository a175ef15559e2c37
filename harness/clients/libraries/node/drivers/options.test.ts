import { expect, test } from "@jest/globals";
import { knownSettings, shortenedMs, type NodeDriverOptions } from "./options.js";

const optionsWith = (options: Partial<NodeDriverOptions>) =>
  ({ libraryPath: "/cache/node_modules/kafkajs", role: "producer", ...options }) as NodeDriverOptions;

test("a misspelt setting is refused, with the names that there are", () => {
  const read = (settings: NodeDriverOptions["settings"]) =>
    knownSettings<{ acks?: number; idempotent?: boolean }>(optionsWith({ settings }), ["acks", "idempotent"]);
  expect(read({ idempotent: true })).toEqual({ idempotent: true });
  expect(() => read({ acks: 1, idempotence: true })).toThrow(
    `kafkajs's producer driver has no setting named "idempotence". It takes: acks, idempotent`,
  );
});

test.each([
  [30_000, 2000, 2000],
  [30_000, undefined, 30_000],
  [6000, 8000, 6000],
  [5000, 2000, 5000],
])("a time-out of %d ms, cut to %s, is %d", (ownMs, timeoutMs, expected) => {
  expect(shortenedMs(ownMs, optionsWith({ timeoutMs }))).toBe(expected);
});
