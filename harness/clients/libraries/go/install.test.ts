import { expect, test } from "@jest/globals";
import { silently } from "../../../support/progress.js";
import { goDriver } from "./install.js";

test("a library that needs a later Go than the machine's is missing, and says how to get one", async () => {
  const driver = goDriver({ name: "sarama", path: "github.com/IBM/sarama", minimumGo: "9.1" })("0.0.1");
  expect(await driver.inspect()).toEqual({ state: "missing", how: expect.stringMatching(/Go 9\.1 or later.*install/) });
  await expect(driver.install(silently)).rejects.toThrow(/sarama is built with Go\. Put Go 9\.1 or later/);
});
