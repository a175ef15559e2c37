import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { ack, fault, healthy, history, send } from "../checks/testing.js";
import { shortfall } from "./load.js";
import { formatCase, formatTotals } from "./terminal.js";
import { literalRun } from "./testing.js";

const folder = mkdtempSync(join(tmpdir(), "load-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function reportsOf(name, records) {
  const run = await literalRun(join(folder, name), [{ id: "kafka/row/case", records }]);
  const read = (file) => readFileSync(join(folder, name, file), "utf8");
  const terminal = formatCase(run.cases[0]) + formatTotals(run, "");
  return { terminal, markdown: read("summary.md"), html: read("report.html"), json: JSON.parse(read("result.json")) };
}

test("every report of a story gives its rate, its peak in flight and what its fault met", async () => {
  const records = history(send("E1"), fault("injected"), send("E2"), ack("E1"), ack("E2"), fault("healed"));
  const { terminal, markdown, html, json } = await reportsOf("story", records);
  const load = "0.5 events a second (0 between faults), and at most 2 in flight";
  for (const text of [terminal, markdown]) expect(text).toContain(`${load}; kill met 2 (2 at once)`);
  expect(html).toContain(load);
  expect(html.replaceAll(' class="whole"', "")).toContain("<td>kill</td><td>kafka-1</td><td>2</td><td>2</td>");
  expect(json.cases[0].load).toMatchObject({ eventsPerSecond: 0.5, faults: [{ eventsMet: 2, mostInFlight: 2 }] });
});

test("every report says when the load fell well short of its offer", async () => {
  const schedule = { type: "schedule", faults: 0, eventsPerSecond: 500 };
  const { terminal, markdown, html } = await reportsOf(
    "slow",
    history(schedule, healthy("E1", "0"), healthy("E2", "1")),
  );
  for (const text of [terminal, markdown, html]) expect(text).toContain("only 0.5 of the 500 events a second offered");
});

test("a load that is near its offer, or has none, is not called slow", () => {
  const reaching = (rate, offered) => ({ eventsPerSecondBetweenFaults: rate, eventsPerSecondOffered: offered });
  expect(shortfall([reaching(400, 500), reaching(1, undefined), reaching(undefined, 500)])).toBe("");
  expect(shortfall([reaching(399, 500), reaching(100, 500)])).toContain("only 100 of");
});
