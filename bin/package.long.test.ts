// Installs the committed tree in an empty folder, from `npm pack` and from a git URL, and uses it there as a user would.
// A command that exits with anything but 0 throws, with its output.
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { execa } from "execa";
import { cpSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { descendants, survivorsOf } from "../harness/cli/testing.js";
import { installFromConda } from "../harness/runtime/install/conda.js";
import { packagePath } from "../harness/support/package.js";
import { condition, until } from "../harness/support/wait.js";
import { npmAsUser as env, packLastCommit } from "./testing.js";

const scratch = mkdtempSync(join(tmpdir(), "brokerproof-package-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const inFolder = (cwd) => execa({ cwd, env });

let packing;
const packOnce = () => (packing ??= packLastCommit(scratch));

async function gitUrl() {
  const { stdout: commit } = await inFolder(packagePath())`git rev-parse HEAD`;
  return `git+${pathToFileURL(packagePath()).href}#${commit}`;
}

const JEST = ["@jest/globals", "jest", "ts-jest"];

/** It allows no dependency's install script, so nothing depends on one. */
function usersManifest(type, test, tools = JEST) {
  const { dependencies, devDependencies, allowScripts } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  const versions = { ...dependencies, ...devDependencies, vitest: "^4" };
  const pinned = (names) => Object.fromEntries(names.map((name) => [name, versions[name]]));
  const packages = { dependencies: pinned(["ioredis", "pg"]), devDependencies: pinned([...tools, "typescript"]) };
  return JSON.stringify({ type, scripts: { start: "node consumer.mjs", test }, ...packages, allowScripts });
}

const fingerprint = (folder) =>
  [".", ...readdirSync(folder, { recursive: true })].sort().map((name) => {
    const { size, mtimeMs } = lstatSync(join(folder, name));
    return `${name} ${size} ${mtimeMs}`;
  });

test("the tarball of a fresh clone has only what it needs", async () => {
  const files = (await execa({ lines: true })`tar -tzf ${await packOnce()}`).stdout;
  const needed = ["LICENSE", "CHANGELOG.md", "docs/report.png", "examples/project/brokerproof.config.ts"];
  const linked = readFileSync(packagePath("README.md"), "utf8").match(/(?<=\]\()docs\/[^#)]+/g);
  expect(files).toEqual(expect.arrayContaining([...needed, ...linked].map((name) => `package/${name}`)));
  const forTests = /\.test\.|\/testing\.js|fixtures\/(consumers|configs|format-1)/;
  const forTheCheckout = /tsbuildinfo|(?<!\.d)\.ts$|^package\/(dist\/)?(bench|docker|trust)\//;
  const code = files.filter((name) => !name.startsWith("package/examples/"));
  expect(code.filter((name) => forTests.test(name) || forTheCheckout.test(name))).toEqual([]);
});

describe.each([
  ["a tarball", packOnce],
  ["a git URL", gitUrl],
])("installed from %s", (from, source) => {
  const project = join(scratch, `from ${from}`);
  const installed = join(project, "node_modules/brokerproof");
  const asUser = inFolder(project);
  let before;

  beforeAll(async () => {
    mkdirSync(project);
    writeFileSync(
      join(project, "package.json"),
      usersManifest("module", "node --experimental-vm-modules node_modules/jest/bin/jest.js"),
    );
    await asUser`npm install --save-dev ${await source()}`;
    const examples = join(installed, "examples");
    const projects = ["project", "kafka"].map((name) => join(examples, name));
    cpSync(examples, project, { recursive: true, filter: (path) => !projects.includes(path) });
    before = fingerprint(installed);
  });

  test("its types resolve", () => asUser`npx --no-install tsc --noEmit`);

  test("it runs a case on each broker", async () => {
    const ids = ["kafka", "pulsar", "redis"].map((broker) => `${broker}/reply-lost/deduplicated`);
    await asUser`npx --no-install brokerproof run --jobs 1 ${ids}`;
  });

  test("it runs a user's case file", () =>
    asUser`npx --no-install brokerproof run --cases outage.cases.ts redis/outage/append-only`);

  test("it runs a user's Jest test", () => asUser`npm test`);

  test("it verifies a user's consumer", async () => {
    const consumers = packagePath("fixtures/consumers");
    const database = ["--schema", join(consumers, "schema.sql"), "--effects", "select event_id from payments"];
    await asUser`npx --no-install brokerproof verify --broker redis --window after-commit ${database} -- node ${consumers}/redis.js`;
  });

  test("none of that wrote inside the package", () => {
    expect(fingerprint(installed)).toEqual(before);
  });
});

const TYPES = `import { validate, verify, type ProjectConfig } from "brokerproof";
export const passed: Promise<{ outcome: "pass"; report: string }> = verify();
export const promise = async () => (await validate()).validation.promises[0]?.outcome;
// @ts-expect-error
export const failed: Promise<{ outcome: "pass" }> = validate({}, { expect: "fail" });
// @ts-expect-error
export const misspelt: ProjectConfig = { chaos: { sead: 1 } };
`;

/** Every test of it must fail. The variable is set as a set-up file would set it. */
const MISTAKES = `import { test } from "@jest/globals";
import { chaos, validate } from "brokerproof";

process.env.BROKERPROOF_RUNTIME = "nowhere";
test("a config that can't work", () => validate({ files: ["locked.conf"], nodes: 2 }), 60_000);
test("the test's own variables", () => chaos(), 60_000);
`;

const withoutAwait = (text) => text.replace("await testCases", "void testCases");
const forVitest = (text) => text.replace("@jest/globals", "vitest").replace("brokerproof/jest", "brokerproof/vitest");
const PROJECTS = {
  "CommonJS Jest": { type: "commonjs", runner: "jest", adapt: withoutAwait, modules: ["Node16", "CommonJS"] },
  "ESM Jest": { type: "module", runner: "jest", adapt: withoutAwait, modules: ["NodeNext"] },
  Vitest: { type: "module", runner: "vitest run", tools: ["vitest"], adapt: forVitest, modules: ["Preserve"] },
};

async function setUp(name) {
  const { type, runner, tools, adapt } = PROJECTS[name];
  const folder = join(scratch, name);
  const write = (file, text) => writeFileSync(join(folder, file), adapt(text));
  const examples = join(folder, "node_modules/brokerproof/examples");
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), usersManifest(type, runner, tools));
  await inFolder(folder)`npm install --save-dev ${await packOnce()}`;
  cpSync(join(examples, "project"), folder, { recursive: true });
  for (const file of ["outage.cases.ts", "outage.test.ts", "tsconfig.json", "project/guarantees.test.ts"]) {
    write(file.replace("project/", ""), readFileSync(join(examples, file), "utf8"));
  }
  write("types.ts", TYPES);
  write("mistakes.test.ts", MISTAKES);
  const outage = readFileSync(join(examples, "outage.test.ts"), "utf8");
  write("mistakes-in-cases.test.ts", outage.replace("await", 'process.env.BROKERPROOF_RUNTIME = "elsewhere";\nawait'));
  write("locked.conf", "appendonly yes\nrequirepass x\n");
  return folder;
}
const folders = {};
const projectFor = (name) => (folders[name] ??= setUp(name));

async function expectExamplesToPass(name, variables = {}) {
  const cwd = await projectFor(name);
  const flags = ["guarantees", "outage", "--maxWorkers=1"];
  const { all } = await execa({ cwd, env: { ...env, NO_COLOR: "1", ...variables }, all: true })`npm test -- ${flags}`;
  expect(all).toMatch(/Tests:? +6 passed/);
}

describe.each(Object.keys(PROJECTS))("in a %s project, with no flag", (name) => {
  test.each(PROJECTS[name].modules)("the types hold as %s modules", async (module) => {
    // Vitest's own declarations need a browser's.
    const flags = ["--module", module, "--esModuleInterop", "--skipLibCheck", String(name === "Vitest")];
    await inFolder(await projectFor(name))`npx --no-install tsc --noEmit ${flags}`;
  });

  test("the functions and the user's cases pass", () => expectExamplesToPass(name));

  test("a failed test shows the reason and the report", async () => {
    const cwd = await projectFor(name);
    const { all, exitCode } = await execa({ cwd, env, all: true, reject: false })`npm test -- mistakes`;
    expect(all).toMatch(/is fail, not pass.*masterauth.*Report: .*report\.html/s);
    expect(all).toContain('brokerproof: The runtime must be local or docker, not "nowhere"');
    expect(all).toContain('local or docker, not "elsewhere"');
    expect(all).not.toMatch(/\d passed/);
    expect(exitCode).toBe(1);
  });
});

test.each([22, 24])("it runs on Node %i", async (major) => {
  const prefix = join(scratch, `node-${major}`);
  await installFromConda(prefix, [`nodejs=${major}`]);
  const variables = { PATH: join(prefix, "bin") + delimiter + process.env.PATH };
  const asUser = execa({ cwd: await projectFor("Vitest"), env: { ...env, ...variables } });
  expect((await asUser`node --version`).stdout).toMatch(new RegExp(`^v${major}\\.`));
  await asUser`npx --no-install brokerproof run --cases outage.cases.ts --jobs 1`;
  await asUser`npm test -- outage`;
  await expectExamplesToPass("CommonJS Jest", variables);
});

test("a run ends with the process that called it", async () => {
  const script = 'require("brokerproof").chaos({ faults: "kill" })';
  const cwd = await projectFor("CommonJS Jest");
  const caller = execa({ cwd, env: { BROKERPROOF_RUNTIME: "local" }, reject: false })`node -e ${script}`;
  const hasServer = () => descendants(caller.pid).some(({ name }) => name === "redis-server");
  await until(condition("Redis runs", hasServer), { withinMs: 120_000 }).catch((error) => {
    caller.kill();
    throw error;
  });
  const family = descendants(caller.pid);
  caller.kill("SIGKILL");
  await until(
    condition("the run has ended", () => survivorsOf(family).length === 0),
    { withinMs: 120_000 },
  );
});

test("what init writes passes actionlint, and its commands run", async () => {
  const cwd = await projectFor("CommonJS Jest");
  const asUser = inFolder(cwd);
  for (const file of ["brokerproof.config.ts", "locked.conf"]) rmSync(join(cwd, file));
  await asUser`npx --no-install brokerproof init`;
  await installFromConda(join(scratch, "actionlint"), ["actionlint"]);
  await asUser`${join(scratch, "actionlint/bin/actionlint")} .github/workflows/brokerproof.yml`;
  await asUser`npx --no-install tsc --noEmit`;
  await asUser`npx --no-install brokerproof verify --window after-commit`;
  await asUser`npx --no-install brokerproof validate --nodes 1 --accept nodes --require no-loss`;
});
