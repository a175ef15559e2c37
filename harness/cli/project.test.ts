import { afterAll, describe, expect, test } from "@jest/globals";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import ts from "typescript";
import { packagePath } from "../support/package.js";
import { chaosCommand } from "./chaos.js";
import { parametersOf } from "./option-keys.js";
import { withProjectFlags } from "./options.js";
import { withProjectOptions } from "./project.js";
import { folderWith, startBrokerproof } from "./testing.js";
import { validateCommand } from "./validate.js";
import { verifyCommand } from "./verify.js";

const COMMANDS = { validate: validateCommand, verify: verifyCommand, chaos: chaosCommand };
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "brokerproof-project-")));
afterAll(() => rmSync(scratch, { recursive: true }));

describe.each(Object.keys(COMMANDS))("the type of %s in harness/project/options.ts", (name) => {
  const path = packagePath("harness/project/options.ts");
  const program = ts.createProgram([path], { noLib: true, types: [] });
  const checker = program.getTypeChecker();
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(path)));
  const config = checker.getDeclaredTypeOfSymbol(exported.find((symbol) => symbol.name === "ProjectConfig"));
  const keys = checker.getTypeOfSymbol(config.getProperty(name));
  const parameters = parametersOf(COMMANDS[name]());

  test("has a key for each flag, and no other", () => {
    expect(
      keys
        .getProperties()
        .map((key) => key.name)
        .sort(),
    ).toEqual([...parameters.keys()].sort());
  });

  test("has the choices of each flag", () => {
    const withChoices = [...parameters].filter(([, { argChoices }]) => argChoices);
    const typed = withChoices.map(([key]) =>
      checker
        .getTypeOfSymbol(keys.getProperty(key))
        .types.map(({ value }) => value)
        .sort(),
    );
    expect(typed).toEqual(withChoices.map(([, { argChoices }]) => [...argChoices].sort()));
    expect(typed).toContainEqual(["docker", "local"]);
  });
});

/** What the command would get, from a file with that section and from flags or a function's keys. */
async function layered(name, section, given = []) {
  const folder = folderWith(scratch, { "p.json": JSON.stringify({ [name]: section }) });
  const project = join(folder, "p.json");
  const command = () => withProjectFlags(COMMANDS[name]());
  const { words, fromProject } = Array.isArray(given)
    ? await withProjectOptions(command(), ["--project", project, ...given])
    : await withProjectOptions(command(), [], { project, ...given });
  const parsed = command();
  const { operands } = parsed.parseOptions(words);
  return { ...parsed.opts(), operands, said: fromProject.lines, at: (path) => relative(".", join(folder, path)) };
}

test("paths are relative to the file, and other text stays as it is", async () => {
  const section = {
    schema: "s.sql",
    topic: ["A=a.json", "B"],
    effects: "-- a/b\nselect 1",
    command: ["node", "--x", "c.js"],
  };
  const { at, ...options } = await layered("verify", { ...section, out: "/runs", reach: [80, 81] });
  expect(options).toMatchObject({
    schema: at("s.sql"),
    topic: [`A=${at("a.json")}`, "B"],
    effects: section.effects,
    out: "/runs",
    reach: ["80", "81"],
    cwd: at("."),
    operands: section.command,
  });
});

test("a command on the command line runs where it was typed", async () => {
  const { cwd, operands } = await layered("verify", { command: ["a"] }, ["--", "b", "--c"]);
  expect({ cwd, operands }).toEqual({ cwd: undefined, operands: ["b", "--c"] });
});

test("a flag replaces its key, a setting replaces only itself, and the run says so", async () => {
  const section = { files: ["/a"], nodes: 3, accept: ["x"], set: { acks: 1, controllers: 3 }, proof: false };
  expect(await layered("validate", section, ["--accept", "y", "--set", "acks=all"])).toMatchObject({
    operands: ["/a"],
    nodes: 3,
    accept: ["y"],
    set: ["controllers=3", "acks=all"],
    proof: false,
    said: [
      "files: /a",
      "--no-proof",
      "--nodes 3",
      "--set controllers=3",
      "Overridden: --set acks=1",
      "Overridden: --accept x",
    ],
  });
});

test("a function's false or empty list overrides the file, and undefined doesn't", async () => {
  const section = { ordered: true, accept: ["paused"], hold: 2 };
  const { ordered, accept, hold } = await layered("verify", section, { ordered: false, accept: [], hold: undefined });
  expect({ ordered, accept, hold }).toEqual({ ordered: undefined, accept: undefined, hold: 2 });
});

test("the file's configs go on top of a running cluster only where that was asked for", async () => {
  const [files, from] = [["/redis.conf"], "redis://127.0.0.1:1"];
  await expect(layered("validate", { files }, ["--from", from])).rejects.toThrow("would hide the running cluster's");
  await expect(layered("validate", { files }, { from })).rejects.toThrow("would hide the running cluster's");
  expect((await layered("validate", { files }, { from, files: [] })).operands).toEqual([]);
  expect((await layered("validate", { files }, ["--from", from, "/b"])).operands).toEqual(["/b"]);
  expect((await layered("validate", { files, from }, ["--from", from])).operands).toEqual(files);
});

test("what is said of the file has no secrets", async () => {
  const validate = await layered("validate", { from: "redis://me:hunter2@127.0.0.1:1", var: { DB: "hunter2" } });
  expect(validate.said).toEqual(["--from redis://127.0.0.1:1", "--var DB=VALUE"]);
  const verify = await layered("verify", { command: ["run", "--api-key=hunter3"], effects: "select 'hunter3'" });
  expect(verify.said).toContain("command: run '--api-key=***'");
  expect(verify.said.join()).not.toContain("hunter3");
});

test.each([
  ["validate", { requires: [] }, 'p.json: validate: unknown key "requires". Did you mean "require"?'],
  ["validate", { "kafka-version": "4.3.1" }, 'Did you mean "kafkaVersion"?'],
  ["validate", { zzzzzzzz: 1 }, "Choose from: files, from,"],
  ["validate", { explain: true }, '"explain" is only for the command line'],
  ["chaos", { plan: true }, '"plan" is only for the command line'],
  ["validate", { nodes: 0 }, 'p.json: validate, "nodes": Give a whole number from 1.'],
  ["validate", { nodes: [1, 3] }, "Give one value, not a list."],
  ["validate", { require: null }, "Give text or a number."],
  ["validate", { kafkaVersion: 4.1 }, "Give it as text"],
  ["validate", { set: { acks: null } }, "acks has no plain value."],
  ["verify", { ordered: "false" }, "Give true or false."],
  ["verify", { command: "node consumer.js" }, "Give a list of strings"],
  ["chaos", ["redis"], "chaos must be an object"],
])("%s: %j is refused", (name, section, message) => expect(layered(name, section)).rejects.toThrow(message));

describe("on the command line", () => {
  const plan = (cwd, ...flags) => startBrokerproof(["chaos", "--plan", "--json", ...flags], { cwd });
  const section = '{ "chaos": { "broker": "redis", "seed": 7 } }';

  test.each([
    [
      "ts",
      `import type { ProjectConfig } from "brokerproof";\r\nconsole.log("hi");export default ${section} satisfies ProjectConfig`,
    ],
    ["cjs", `module.exports = ${section}`],
    ["json", section],
  ])("a .%s file is found from a folder below, and named", async (ending, content) => {
    const name = `brokerproof.config.${ending}`;
    const folder = folderWith(scratch, { [name]: `\uFEFF${content}\r\n`, "package.json": "{}", "src/a": "" });
    const { stdout, stderr } = await plan(join(folder, "src"));
    expect(JSON.parse(stdout)).toMatchObject({ broker: "redis", seed: 7 });
    expect(stderr).toContain(`Options from ../${name}:\n  --broker redis\n  --seed 7`);
  });

  test.each([
    ["above the package", { "brokerproof.config.json": section, "in/package.json": "{}" }, [], "Give --broker"],
    ["above a folder of no project", { "brokerproof.config.json": section, "in/a": "" }, [], "Give --broker"],
    ["turned off", { "in/brokerproof.config.json": section }, ["--no-project"], "Give --broker"],
    ["beside another", { "in/brokerproof.config.json": section, "in/brokerproof.config.ts": "" }, [], "Keep only one"],
    ["in YAML", { "in/brokerproof.config.yaml": section }, [], "brokerproof.config.yaml can't be read"],
    [
      "with a key twice",
      { "in/a.JSON": '{\n\t"chaos": {\n\t\t"seed": 1,\n\t\t"seed": 2\n\t}\n}' },
      ["--project", "a.JSON"],
      "a.JSON:4 repeats a key",
    ],
    ["with a misspelt section", { "in/brokerproof.config.json": '{"choas":{}}' }, [], 'Did you mean "chaos"?'],
    ["that is named and has no section", { "in/a.json": "{}" }, ["--project", "a.json"], 'a.json has no "chaos"'],
    ["that doesn't parse", { "in/brokerproof.config.ts": "export default {;" }, [], "brokerproof.config.ts:1:16"],
  ])("a file %s is not used", async (_, files, flags, message) => {
    const { exitCode, stderr } = await plan(join(folderWith(scratch, files), "in"), ...flags);
    expect(stderr).toContain(message);
    expect(exitCode).toBe(2);
  });

  test("the reports name what the file gave, and the rerun doesn't depend on it", async () => {
    const cwd = folderWith(scratch, {
      "brokerproof.config.json": '{ "validate": { "files": ["redis.conf"], "nodes": 2, "out": "run" } }',
      "redis.conf": "appendonly yes\nrequirepass x\n",
    });
    const { sections, cases } = JSON.parse((await startBrokerproof(["validate", "--json"], { cwd })).stdout);
    const lines = ["files: redis.conf", "--nodes 2", "--out run"];
    expect(sections).toContainEqual({ title: "Options from brokerproof.config.json", lines });
    expect(readFileSync(join(cwd, "run/summary.md"), "utf8")).toContain("Options from brokerproof");
    expect(cases[0].rerun).toMatch(/ validate redis.conf --nodes 2 --no-project$/);
  });
});

test.each(["brokerproof.config.ts", "guarantees.test.ts", "jest.config.cjs"])("the docs show %s as it is", (name) => {
  const read = (...path) => readFileSync(packagePath(...path), "utf8");
  expect(read("docs/your-project.md")).toContain(read("examples/project", name));
});
