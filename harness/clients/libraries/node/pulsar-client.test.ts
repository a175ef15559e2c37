import { expect, test } from "@jest/globals";
import { readFileSync } from "node:fs";
import { UsageError } from "../../../support/errors.js";
import { packagePath } from "../../../support/package.js";
import { PULSAR_NODE_CLIENT } from "./pulsar-client.js";

test("the version on trial is the one that gets installed, and another is refused", () => {
  const { optionalDependencies } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  expect(PULSAR_NODE_CLIENT.version).toBe(optionalDependencies["pulsar-client"]);
  expect(() => PULSAR_NODE_CLIENT.driver("1.16.0")).toThrow(UsageError);
});
