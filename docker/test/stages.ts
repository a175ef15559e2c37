import { execa } from "execa";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { readHistory } from "../../harness/history/reader.js";
import type { CaseResult } from "../../harness/runner/result.js";
import { historyPath } from "../../harness/runner/run-folder.js";
import { readRunResult } from "../../harness/runner/stored-run.js";
import { reserveFolder } from "../../harness/runtime/cleanup/ledger.js";
import { messageOf } from "../../harness/support/errors.js";
import { packagePath } from "../../harness/support/package.js";
import { CASE_FOR_FAULT } from "./cover.js";

export interface Verdict {
  name: string;
  status: "passed" | "failed" | "skipped";
}

interface JestReport {
  testResults: { assertionResults: { fullName: string; status: string }[] }[];
}

/** A stage that ends badly is a failure even if none of its tests says so. */
async function stage(name: string, args: string[], read: () => Promise<Verdict[]>): Promise<Verdict[]> {
  const { failed } = await execa(process.execPath, args, { cwd: packagePath(), stdio: "inherit", reject: false });
  const verdicts = await read().catch((error: unknown): Verdict[] => [{ name: messageOf(error), status: "failed" }]);
  const isExplained = !failed || verdicts.some(({ status }) => status === "failed");
  return isExplained ? verdicts : [...verdicts, { name, status: "failed" }];
}

export async function runContract(): Promise<Verdict[]> {
  const scratch = reserveFolder("jest");
  const report = join(scratch.path, "report.json");
  const jest = ["--experimental-vm-modules", "--disable-warning=ExperimentalWarning", "node_modules/jest/bin/jest.js"];
  const args = ["--verbose", "--json", "--outputFile", report, "runtime/contract/", "faults.live.test.ts"];
  try {
    return await stage("the contract suite", [...jest, ...args], async () =>
      (JSON.parse(await readFile(report, "utf8")) as JestReport).testResults
        .flatMap(({ assertionResults }) => assertionResults)
        .map(({ fullName, status }) => ({
          name: fullName,
          status: status === "passed" ? "passed" : status === "pending" ? "skipped" : "failed",
        })),
    );
  } finally {
    await rm(scratch.path, { recursive: true });
    scratch.release();
  }
}

/** A case that stands for a fault must also have proved that very fault. */
async function verdictOn({ id, outcome }: CaseResult, folder: string): Promise<Verdict> {
  if (outcome !== "pass") return { name: id, status: outcome === "skipped" ? "skipped" : "failed" };
  const unproven = new Set(Object.keys(CASE_FOR_FAULT).filter((fault) => CASE_FOR_FAULT[fault] === id));
  await readHistory(historyPath(folder, id), (record) => {
    if (record.type === "fault" && record.phase === "proven") unproven.delete(record.name);
  });
  if (unproven.size === 0) return { name: id, status: "passed" };
  return { name: `${id} proved no ${[...unproven].join(" or ")}`, status: "failed" };
}

export function runCases(prefixes: string[], folder: string): Promise<Verdict[]> {
  const args = ["dist/bin/brokerproof.js", "run", "--runtime", "docker", "--out", folder, ...prefixes];
  return stage("brokerproof run", args, async () =>
    Promise.all((await readRunResult(folder)).cases.map((result) => verdictOn(result, folder))),
  );
}
