import { expect, test } from "@jest/globals";
import { execa } from "execa";
import { silently } from "../../../support/progress.js";
import { driverOf } from "../open.js";
import { FRANZ_GO } from "./franz-go.js";
import { GO_LIBRARIES } from "./index.js";

test.each([
  ["1.22.999", /could not get github.com\/twmb\/franz-go@v1\.22\.999\. Check the version/],
  ["1.22", /Go chose franz-go 1\.22\.\d+ for 1\.22\. Give a version in full/],
])("franz-go %s is refused", async (version, refusal) => {
  await expect(FRANZ_GO.driver(version).install(silently)).rejects.toThrow(refusal);
});

test.each(GO_LIBRARIES)("the driver of $packageName refuses an unknown setting", async (library) => {
  const [file] = (await driverOf(library).install(silently)).command;
  const options = { role: "producer", settings: { "Net.Unheard": 1 } };
  const driver = execa(file);
  driver.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "open", params: { options } })}\n`);
  driver.stdout.once("data", () => driver.stdin.end());
  expect(JSON.parse((await driver).stdout)).toMatchObject({
    id: 1,
    error: { message: "there is no setting named Net.Unheard" },
  });
});
