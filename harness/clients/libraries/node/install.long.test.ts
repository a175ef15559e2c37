import { expect, test } from "@jest/globals";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { silently } from "../../../support/progress.js";
import { npmPackage } from "./install.js";

test("the version that is asked for is installed, and not brokerproof's own", async () => {
  const older = npmPackage("kafkajs", "2.2.3");
  const path = await older.install(silently);
  expect(JSON.parse(readFileSync(join(path, "package.json"), "utf8")).version).toBe("2.2.3");
  expect(await older.inspect()).toMatchObject({ state: "installed", version: "2.2.3", path });
});

test.each([
  ["2.2.999", "npm has no kafkajs 2.2.999."],
  ["2.2", "npm has no kafkajs 2.2. Give a whole version, as 2.2.4."],
])("version %s is refused", async (version, message) => {
  const absent = npmPackage("kafkajs", version);
  await expect(absent.install(silently)).rejects.toThrow(message);
  expect(await absent.inspect()).toMatchObject({ state: "installable" });
});
