import { afterAll, expect, test } from "@jest/globals";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "yaml";
import { folderWith, startBrokerproof } from "./testing.js";

const scratch = mkdtempSync(join(tmpdir(), "brokerproof-init-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const CONFIG = "brokerproof.config.ts";
const WORKFLOW = ".github/workflows/brokerproof.yml";
const COMPOSE = "services:\n  cache:\n    image: redis:7.2\n  kafka:\n    image: apache/kafka:4.3.1\n";
const read = (...path) => readFileSync(join(...path), "utf8");
const runsOf = (text) =>
  Object.fromEntries(
    Object.entries(parse(text).jobs).map(([job, { steps }]) => [job, steps.flatMap(({ run }) => run ?? [])]),
  );

async function init(files, within = ".") {
  const root = folderWith(scratch, { ".git/HEAD": "", ...files });
  const cwd = join(root, within);
  const { stdout, stderr, exitCode } = await startBrokerproof(["init"], { cwd });
  expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
  return { root, cwd, stdout };
}

test("a Node service gets a file that validate reads, with its gaps left open, and a job for each command", async () => {
  const manifest = {
    scripts: { start: "node dist/main.js", build: "tsc" },
    dependencies: { ioredis: "5" },
    devDependencies: { brokerproof: "file:../brokerproof.tgz" },
  };
  const { cwd, stdout } = await init({
    "package.json": `\uFEFF${JSON.stringify(manifest)}`,
    "package-lock.json": "{}",
    "compose.yaml": COMPOSE,
    'it"s\n/redis.conf': "appendonly yes\r\n",
    'it"s\n/sentinel.conf': "sentinel monitor main 127.0.0.1 6379 2\n",
    "db/schema.sql": "CREATE TABLE payments (id text);",
    "db/report.sql": "select 1;",
    "node_modules/other/redis.conf": "appendonly no\n",
  });
  const text = read(cwd, CONFIG);
  expect(text).toContain('broker: "redis",');
  expect(text).toContain('command: ["npm", "start"],\n    schema: "db/schema.sql",');
  expect(text).toContain("// Also found, and left out: compose.yaml\n");
  expect(stdout).toContain("or it is not tested: compose.yaml\n");
  expect(parse(read(cwd, WORKFLOW)).jobs.chaos.steps.at(-1).if).toBe("failure() || cancelled()");
  expect(stdout).toContain("Commit its tarball as vendor/brokerproof-");
  const validate = ["npm ci", "npx --no-install brokerproof validate"];
  expect(runsOf(read(cwd, WORKFLOW))).toEqual({
    validate,
    verify: ["npm ci", "npm run build", "npx --no-install brokerproof verify"],
    chaos: ["npm ci", "npx --no-install brokerproof chaos"],
  });

  const explain = async () =>
    JSON.parse((await startBrokerproof(["validate", "--explain", "--json"], { cwd })).stdout).clusters;
  expect((await explain())[0].unresolved.map(({ key }) => key).sort()).toEqual(["nodes", "sentinels"]);
  writeFileSync(join(cwd, CONFIG), text.replace(/\/\/ (nodes|"sentinels"): \w+/g, "$1: 3"));
  expect(await explain()).toMatchObject([{ nodes: 3, unresolved: [], settings: { appendonly: { value: "yes" } } }]);
});

test("a Go service in a repository's folder gets a workflow at the root that installs the tarball", async () => {
  const files = { "apps/pay/go.mod": "require github.com/IBM/sarama v1.45.0", "apps/pay/compose.yaml": COMPOSE };
  const { root, cwd, stdout } = await init(files, "apps/pay");
  const workflow = read(root, ".github/workflows/brokerproof-apps-pay.yml");
  expect(parse(workflow).defaults.run["working-directory"]).toBe("apps/pay");
  const install = expect.stringMatching(/^npm install --global \.\/vendor\/brokerproof-[\d.]+\.tgz$/);
  expect(runsOf(workflow)).toEqual({
    validate: [install, "brokerproof validate"],
    chaos: [install, "brokerproof chaos"],
  });
  expect(read(cwd, CONFIG)).toContain('// cluster: "NAME", // the files have several clusters: ');
  expect(read(cwd, CONFIG)).toContain('//   broker: "kafka",');
  expect(stdout).toContain('fill in "verify"');
  expect(stdout).toContain("No file configures a producer");
});

const KAFKA = {
  "server.properties": "process.roles=broker,controller\nnode.id=1\ndefault.replication.factor=3\n",
  "producer.properties": "bootstrap.servers=localhost:9092\nacks=1\nenable.idempotence=false\n",
  "consumer.properties": "bootstrap.servers=localhost:9092\ngroup.id=g\nenable.auto.commit=false\n",
};

test("a producer's file is tested beside a consumer's", async () => {
  const { cwd, stdout: said } = await init(KAFKA);
  expect(said).not.toContain("No file configures a producer");
  const { stdout } = await startBrokerproof(["validate", "--explain", "--json"], { cwd });
  expect(JSON.parse(stdout).clusters).toMatchObject([
    { settings: { acks: { value: "1" }, "enable.auto.commit": { value: "false" } } },
  ]);
});

test("with two producers' files, nothing runs until one is chosen", async () => {
  const { cwd, stdout } = await init({ ...KAFKA, "audit/producer.properties": "acks=all\n" });
  expect(stdout).toContain("one application's files, of: producer.properties, audit/producer.properties");
  const { exitCode, stderr } = await startBrokerproof(["validate", "--explain"], { cwd });
  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining("Can't read YOUR-CLIENT-FILE") });
});

test("with nothing to test there is no workflow", async () => {
  const { cwd, stdout } = await init({ "nginx.conf": "server {}", "a.yml": "a: [", "b.properties": "\0" });
  expect(readdirSync(cwd)).toContain(CONFIG);
  expect(readdirSync(cwd)).not.toContain(".github");
  expect(stdout).toContain("run init again");
});

test("it overwrites nothing, and the workflow follows the file that is there", async () => {
  const config = { "brokerproof.config.json": '{ "verify": {} }', "redis.conf": "appendonly yes\n" };
  const pnpm = { "package.json": '{ "devDependencies": { "brokerproof": "file:b.tgz" } }', "pnpm-lock.yaml": "" };
  const { cwd } = await init({ ...config, ...pnpm });
  expect(readdirSync(cwd)).not.toContain(CONFIG);
  expect(runsOf(read(cwd, WORKFLOW))).toEqual({
    verify: [expect.stringContaining("pnpm install"), "pnpm exec brokerproof verify"],
  });

  const both = await init({ [CONFIG]: "export default { chaos: {} };", [WORKFLOW]: "mine" });
  expect([read(both.cwd, CONFIG), read(both.cwd, WORKFLOW)]).toEqual(["export default { chaos: {} };", "mine"]);
  expect(both.stdout).toContain(`Left ${WORKFLOW} as it is`);
});
