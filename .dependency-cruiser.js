/** What each folder of harness/ may import besides itself and support/. */
const ORDER = [
  "history",
  "checks",
  "runtime",
  "settings",
  "clients",
  "cluster",
  "app",
  "faults",
  "runner",
  "scenarios",
  "brokers",
  "config",
];
const layers = {
  support: [],
  ...Object.fromEntries(ORDER.map((layer, at) => [layer, ORDER.slice(0, at)])),
  runtime: [],
  settings: ["history"],
  // No command imports another.
  validate: ORDER,
  chaos: ORDER,
  verify: ORDER,
  trials: ORDER,
  init: ORDER,
  report: ["history", "checks", "clients", "runner"],
};

const tests = "(\\.test|/testing)\\.ts$";

export default {
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
  forbidden: [
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    { name: "harness-never-imports-suites", severity: "error", from: { path: "^harness/" }, to: { path: "^suites/" } },
    {
      name: "suites-use-the-public-surface",
      severity: "error",
      from: { path: "^suites/", pathNot: tests },
      to: { path: "^harness/", pathNot: "^harness/index\\.ts$" },
    },
    {
      name: "only-the-registry-names-a-broker",
      severity: "error",
      from: { path: "^harness/", pathNot: [tests, "^harness/(index\\.ts|brokers/|config/readers/)"] },
      to: { path: "^harness/brokers/[^/]+/" },
    },
    {
      name: "the-judge-does-not-read-with-kafkajs",
      severity: "error",
      from: { path: "^harness/brokers/", pathNot: [tests, "/rehearsal\\.ts$"] },
      to: { path: "node_modules/kafkajs/" },
    },
    {
      name: "checks-do-no-io",
      severity: "error",
      from: { path: "^harness/checks/", pathNot: tests },
      to: { dependencyTypes: ["core"] },
    },
    ...Object.entries(layers).map(([layer, allowed]) => ({
      name: `${layer}-imports-only-earlier-layers`,
      severity: "error",
      from: { path: `^harness/${layer}/`, pathNot: tests },
      to: { path: "^harness/", pathNot: `^harness/(${[layer, "support", ...allowed].join("|")})/` },
    })),
  ],
};
