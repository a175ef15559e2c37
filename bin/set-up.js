// Brings a checkout to where it can run: packages installed, TypeScript built. No package is there at first.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// Exit code 1 means that a case failed.
process.on("uncaughtException", (error) => {
  console.error(`Set-up failed: ${String(error).replace(/\s+/g, " ")}`);
  process.exit(3);
});

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(command, args) {
  const { status } = spawnSync(command, args, { stdio: ["ignore", process.stderr, process.stderr] });
  if (status === 0) return;
  console.error(`Set-up failed at: ${command} ${args.join(" ")}`);
  process.exit(3);
}

// As the `prepare` script it also runs at the end of npm's own install.
const isInstalling = ["install", "ci", "uninstall", "update"].includes(process.env.npm_command);

if (!isInstalling && changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  console.error("Installing npm packages");
  // Unlike `npm ci`, this keeps the packages that are already right. pulsar-client's install script needs a download;
  // brokerproof gets that binary itself, when Pulsar is asked for.
  const quietly = ["--loglevel=error", "--no-audit", "--no-fund"];
  run("npm", ["install", "--no-save", "--include=dev", "--ignore-scripts", "--dry-run=false", ...quietly]);
  utimesSync("node_modules/.package-lock.json", new Date(), new Date());
}

// Only strips types, to start quickly; `npm run typecheck` checks them.
const { build } = await import("esbuild");
const entryPoints = ["bench", "bin", "docker", "harness", "suites", "trust"]
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)))
  .filter((file) => /(?<!\.test|\.d)\.ts$/.test(file));
const shared = { outbase: ".", outdir: "dist", target: "node20", write: false };
const builds = await Promise.all([
  build({ ...shared, format: "esm", entryPoints }),
  // What `require` gets. No dependency is bundled.
  build({
    ...shared,
    format: "cjs",
    entryPoints: ["harness/commonjs/index.cts", "harness/commonjs/jest.cts"],
    outExtension: { ".js": ".cjs" },
    bundle: true,
    platform: "node",
    packages: "external",
    define: { "import.meta.url": "__filename" },
  }),
]).catch(() => process.exit(3));
// As CommonJS, one set of declarations serves both `import` and `require`.
const typesFormat = { path: "dist/types/package.json", text: '{ "type": "commonjs" }\n' };
for (const { path, text } of [...builds.flatMap(({ outputFiles }) => outputFiles), typesFormat]) {
  // Another run may be loading these files.
  if (existsSync(path) && readFileSync(path, "utf8") === text) continue;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
