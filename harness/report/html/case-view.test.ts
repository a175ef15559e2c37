import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { logsPath } from "../../runner/run-folder.js";
import { ack, fault, history, send } from "../../checks/testing.js";
import { HOLDS, literalRun, lostInChaos } from "../testing.js";
import { caseView } from "./case-view.js";

const folder = mkdtempSync(join(tmpdir(), "case-view-"));
afterAll(() => rmSync(folder, { recursive: true }));

test("the timeline draws the cluster's nodes, and no client, from the logs", async () => {
  const id = "kafka/row/case";
  const run = await literalRun(folder, [{ id, records: HOLDS }]);
  for (const name of ["kafka-2", "toxiproxy", "publisher-1", "java-producer-1", "stage-1", "tap"]) {
    writeFileSync(join(logsPath(folder, id), `${name}.log`), "");
  }
  const { timeline } = await caseView(folder, run, run.cases[0], 1000);
  expect(timeline.lanes.map(({ name }) => name)).toEqual(["producer", "kafka-1", "kafka-2", "worker-1", "postgres"]);
});

test("a service's statements and events are not drawn as nodes", async () => {
  const targets = ["E8, E9", '"INSERT INTO payments (a, b)"', "kafka-1 after its COMMIT"];
  const records = history(targets.map((target) => ({ type: "fault", name: "repeat", target, phase: "injected" })));
  const run = await literalRun(folder, [{ id: "kafka/verify/given-twice", records }]);
  const { timeline } = await caseView(folder, run, run.cases[0], 1000);
  expect(timeline.lanes.map(({ name }) => name)).toEqual(["producer", "its steps", "kafka-1", "postgres"]);
});

test("a schedule's faults have the same numbers and times on the timeline as in their table", async () => {
  const run = await literalRun(folder, [lostInChaos(folder)]);
  const { timeline, faultTable } = await caseView(folder, run, run.cases[0], 1000);
  const injected = faultTable.slice(1).filter(([number]) => number !== "2");
  expect(injected.map(([number, , at]) => [Number(number), parseFloat(at)])).toEqual(
    timeline.windows.map(({ number, seconds }) => [number, seconds[0]]),
  );
  expect(injected).toHaveLength(4);
});

test("a lost event's path has the fault that came after its last step, while an earlier one was in place", async () => {
  const [first, second, later] = ["n1", "n2", "n3"].map((node) => [fault("injected", node), fault("healed", node)]);
  const records = history(first[0], send("E1"), ack("E1", "0"), second, first[1], later);
  const run = await literalRun(folder, [{ id: "kafka/row/lost", records }]);
  const { affected } = await caseView(folder, run, run.cases[0], 10_000);
  expect(affected.paths[0].steps.flatMap(({ what }) => /injected on (.*)/.exec(what)?.[1] ?? [])).toEqual(["n1", "n2"]);
});
