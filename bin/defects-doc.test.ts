import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { LIBRARIES, libraryId } from "../harness/clients/libraries/index.js";
import { defectsIn } from "../harness/clients/libraries/library.js";
import { packagePath } from "../harness/support/package.js";
import { libraryCases } from "../harness/trials/cases.js";
import { cases } from "../suites/index.js";

const rows = readFileSync(packagePath("docs/defects.md"), "utf8").split("\n");
const argumentsOf = (command) => rows.flatMap((row) => new RegExp(`\\| \`${command} ([^\` ]+)`).exec(row)?.[1] ?? []);

const defects = LIBRARIES.flatMap((library) =>
  library.profiles.flatMap(({ name, version = library.version, producer, consumer, transactions }) =>
    [producer, consumer, transactions]
      .flatMap((usage) => (usage ? defectsIn(usage) : []))
      .filter(({ isRacy }) => !isRacy)
      .map(({ trials }) => ({ version, ids: trials.map((trial) => `${libraryId(library)}/${name}-${trial}`) })),
  ),
);

test.each(defects)("the page has a command for $ids.0, beside its version", ({ version, ids }) => {
  expect(rows.find((row) => ids.some((id) => row.includes(`\`clients ${id}\``)))).toContain(` ${version} |`);
});

test("it lists no other defect of a library, and each command expects its damage", () => {
  const unsafe = LIBRARIES.flatMap(libraryCases).flatMap(({ id, expect: damage }) => (damage.length > 0 ? id : []));
  expect(argumentsOf("clients").filter((id) => unsafe.includes(id))).toHaveLength(defects.length);
});

test("the brokers' commands name cases and files that exist", () => {
  const [ids, files] = [argumentsOf("run"), [...argumentsOf("replay"), ...argumentsOf("validate")]];
  expect([ids.length, files.length]).not.toContain(0);
  expect(ids.filter((id) => !cases.some((own) => own.id === id && own.expect.length > 0))).toEqual([]);
  expect(files.filter((file) => !existsSync(packagePath(file)))).toEqual([]);
});
