// Follows each guide in an empty folder, with the tarball of the last commit. Each `sh` block is a step. It must exit
// with 0 unless the text below it says "exits with N", and print the lines of the `text` block below it, in order.
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { execa } from "execa";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packagePath } from "../harness/support/package.js";
import { npmAsUser, packLastCommit } from "./testing.js";

const scratch = mkdtempSync(join(tmpdir(), "brokerproof-guides-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const stepsIn = (markdown) =>
  markdown
    .split(/^```sh\n/m)
    .slice(1)
    .map((step) => ({
      script: step.slice(0, step.indexOf("\n```")),
      exitCode: Number(/exits with (\d)/.exec(step)?.[1] ?? 0),
      shown: /^```text\n(.*?)\n```/ms.exec(step)?.[1] ?? "",
    }));

/** `…` stands for any text. Counts and times vary, but a setting's value, a line number and a version must match. */
const patternOf = (line) =>
  line
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/(?<![=:.\d])\d(?:[\d,]|\\\.\d)*/g, (number) => (/\..*\./.test(number) ? number : "[\\d,.]+"))
    .replace(/ +/g, " +")
    .replaceAll("…", ".*");

function linesMissingFrom(output, shown) {
  let rest = output.split("\n");
  return shown.split("\n").filter((line) => {
    if (["", "…"].includes(line.trim())) return false;
    const at = rest.findIndex((printed) => new RegExp(`^${patternOf(line)}$`).test(printed.trim()));
    rest = rest.slice(at + 1);
    return at === -1;
  });
}

test("output may differ from a guide's only in its counts and times", () => {
  const shown = "FAIL 12 lost (3.5 s) on 4.3.1\nacks=1 in a.properties:1 …";
  expect(linesMissingFrom("FAIL 1,300 lost (20 s) on 4.3.1\nmore\n  acks=1 in a.properties:1 is", shown)).toEqual([]);
  for (const [was, is] of Object.entries({ FAIL: "PASS", "4.3.1": "3.9.2", "=1": "=0", ":1": ":2" })) {
    expect(linesMissingFrom(shown.replace(was, is), shown)).toHaveLength(1);
  }
  expect(linesMissingFrom(shown.split("\n").reverse().join("\n"), shown)).toHaveLength(1);
});

const read = (page) => readFileSync(packagePath(page), "utf8");
const guides = readdirSync(packagePath("docs")).filter((name) => name.startsWith("guide-"));

function follow(cwd, steps) {
  test.each(steps)("$script", async ({ script, exitCode, shown }) => {
    const env = { ...npmAsUser, NO_COLOR: "1", GITHUB_ACTIONS: "", npm_package_json: "" };
    const run = await execa({ cwd, env, all: true, reject: false })`sh -ec ${script}`;
    const found = { exitCode: run.exitCode, missing: linesMissingFrom(run.all, shown), output: run.all };
    expect(found).toEqual({ exitCode, missing: [], output: found.missing.length > 0 ? shown : run.all });
  });
}

const prepared = join(scratch, "prepared");

describe("getting-started.md", () => {
  beforeAll(async () => {
    mkdirSync(join(prepared, "vendor"), { recursive: true });
    cpSync(await packLastCommit(scratch), join(prepared, "vendor/brokerproof-0.1.0.tgz"));
  });
  follow(prepared, stepsIn(read("docs/getting-started.md")));
});

describe.each(guides)("%s", (guide) => {
  const project = join(scratch, guide);
  beforeAll(() => cpSync(prepared, project, { recursive: true, verbatimSymlinks: true }));
  follow(project, stepsIn(read(`docs/${guide}`)));
});
