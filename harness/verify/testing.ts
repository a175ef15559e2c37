import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect } from "@jest/globals";
import { PULSAR_CLIENT } from "../clients/pulsar-client/install.js";
import { formatCase } from "../report/terminal.js";
import type { CaseResult, Outcome } from "../runner/result.js";
import { createRunFolder } from "../runner/run-folder.js";
import { Runner } from "../runner/runner.js";
import { chooseRuntime } from "../runtime/choose.js";
import { packagePath } from "../support/package.js";
import { silently } from "../support/progress.js";
import { readText } from "../support/text.js";
import { whyUnsealable } from "./network/index.js";
import { defaultPayloads } from "./payloads.js";
import type { ServiceSpec } from "./service-spec.js";
import { Verification } from "./verification.js";
import { windowsFor } from "./windows/index.js";

/** A test's time includes its wait for a cluster. */
export const QUEUED_MS = 1_800_000;

export const example = (...path: string[]): string => packagePath("fixtures", "consumers", ...path);

export function expectOutcome(result: CaseResult, outcome: Outcome): void {
  expect(result.outcome === outcome ? outcome : formatCase(result)).toBe(outcome);
}

type Service = Omit<ServiceSpec, "inputs"> & Partial<ServiceSpec>;

/** Clusters that the tests of one file share. */
export function openBench() {
  let runner: Runner;
  let reachablePorts: number[] | undefined;
  let folder: string;
  let services = 0;
  const bench = {
    pulsarClient: "",
    historyOf: ({ id }: CaseResult): string => readFileSync(join(folder, id, "history.jsonl"), "utf8"),
    /** All windows by default. */
    verify(windows: string[] | undefined, service: Service): Promise<CaseResult[]> {
      const inputs: ServiceSpec["inputs"] = [{ variable: "TOPIC", payloads: defaultPayloads }];
      const spec = { schema: readText(example("schema.sql")), inputs, reachablePorts, ...service };
      const { cases } = new Verification(
        spec,
        windowsFor(spec).filter(({ name }) => windows?.includes(name) ?? true),
      );
      const number = ++services;
      return Promise.all(
        cases.map((each) => runner.run({ ...each, id: `${spec.broker}/service-${number}/${each.name}` })),
      );
    },
  };
  beforeAll(async () => {
    const { runtime } = await chooseRuntime({});
    folder = await createRunFolder();
    runner = new Runner({ runtime, folder, jobsPerCore: 2, rerun: () => "" });
    bench.pulsarClient = await PULSAR_CLIENT.install(silently);
    reachablePorts = (await whyUnsealable()) === undefined ? [] : undefined;
  });
  afterAll(() => runner.close("test"));
  return bench;
}
