import { expect, test } from "@jest/globals";
import { chaos, validate, verify } from "brokerproof";

const SLOW = 600_000;

test("a crash after the commit repeats no payment", () => verify({ window: "after-commit" }), SLOW);

test("Redis keeps what it acknowledged", () => validate(), SLOW);

test("Redis outlives a crash under load", () => chaos({ seed: 2, duration: "8s", faults: "kill" }), SLOW);

test(
  "without its append-only file, Redis loses events",
  async () => {
    const { validation } = await validate({ set: { appendonly: "no" }, proof: false }, { expect: "fail" });
    expect(validation.fix?.blamed.map(({ key }) => key)).toContain("appendonly");
  },
  SLOW,
);
