import { mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "@jest/globals";
import { execa } from "execa";
import { launchChromium } from "../../../bench/chromium.js";
import { schedulePath, writeSchedule } from "../../chaos/schedule-file.js";
import { ack, healthy, history, provenFault, send } from "../../checks/testing.js";
import { packagePath } from "../../support/package.js";
import { printable } from "../../support/words.js";
import { AWKWARD, awkwardCase, HOLDS, literalRun, LOSES, lostInChaos, UNPROVEN } from "../testing.js";

const folder = mkdtempSync(join(tmpdir(), "browser-"));
const address = pathToFileURL(join(folder, "report.html")).href;
const moved = join(folder, "Ann's runs (1) #2 $HOME é");
const chaosAddress = pathToFileURL(join(moved, "report.html")).href;
const SCHEDULE = {
  format: 1,
  broker: "redis",
  durationMs: 1000,
  eventsPerSecond: 20,
  faults: [{ kind: "disk-wipe", role: "primary", atMs: 0, forMs: 500 }],
};
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
const through = (n) => [
  ...healthy(`E${n}`, String(n)).map((entry) => (entry.type === "effect" ? { ...entry, appliedAt: n * 1000 } : entry)),
  { type: "probe", moment: "load", state: { lag: 0 } },
];
const underLoad = history(
  ...range(0, 20).map(through),
  ...range(20, 28).map((n) => [send(`E${n}`), ack(`E${n}`, String(n))]),
  provenFault,
  ...range(28, 40).map(through),
);

let browser, page, complaints;
beforeAll(async () => {
  await literalRun(
    folder,
    [
      { id: "kafka/row/safe", records: HOLDS, twin: "kafka/row/unsafe", settings: { acks: "all" } },
      {
        id: "kafka/row/unsafe",
        records: LOSES,
        expected: ["lost-event"],
        setting: "the leader alone",
        settings: { acks: 1 },
      },
      { id: "redis/row/lossy", records: underLoad },
      { id: "redis/other/unproven", records: UNPROVEN },
      awkwardCase(),
      ...range(0, 30).map((n) => ({ id: `kafka/row-${n}/held`, records: HOLDS })),
    ],
    { sections: [{ title: "Promises", lines: [AWKWARD] }] },
  );
  const original = join(folder, "original");
  const chaos = lostInChaos(original);
  await literalRun(original, [chaos], { command: "chaos" });
  writeSchedule(schedulePath(original, chaos.id), SCHEDULE);
  renameSync(original, moved);
  browser = await launchChromium();
});
afterAll(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

beforeEach(async () => {
  complaints = [];
  page = await browser.newPage({ offline: true });
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => complaints.push(message.text()));
  page.on("request", (request) => request.url().endsWith("/report.html") || complaints.push(request.url()));
  await page.goto(address);
});
afterEach(async () => {
  await page.close();
  expect(complaints).toEqual([]);
});

const shown = (selector) => page.locator(selector).filter({ visible: true });
const chip = (name) => page.locator(".chip").filter({ has: page.getByText(name, { exact: true }) });

test("opens on the matrix, with a safe case beside its twin", async () => {
  expect(await shown(".case").count()).toBe(0);
  const [safe, unsafe] = [await chip("safe").boundingBox(), await chip("unsafe").boundingBox()];
  expect(unsafe.y).toBe(safe.y);
  expect(unsafe.x - safe.x - safe.width).toBeLessThan(20);

  await chip("safe").click();
  expect(await shown(".comparison code").allInnerTexts()).toEqual(["acks=all", "acks=1"]);
});

test("filters to failures, follows one event from its send to where it was lost, and comes back", async () => {
  await page.getByLabel("Failed or inconclusive").check();
  expect(await shown(".chip b").allInnerTexts()).toEqual(["lossy", "unproven", "\"a\" & 'b' #1"]);

  await chip("lossy").click();
  expect(await shown(".sentence").innerText()).toBe(
    "E20 was acknowledged at orders/0 offset 20 but is not in the log (7 more like it).",
  );
  const firstTrace = await shown(".case").locator(".trace").getAttribute("points");
  await shown(".paths input").fill("e25");
  await shown(".paths summary").click();
  expect(await shown(".paths td:last-child").allInnerTexts()).toEqual([
    "sent",
    "acknowledged at orders/0 offset 25",
    "kill injected on kafka-1",
    "kill proven",
    "kill healed",
    "not in the log, and not shown to have expired",
    "no effect",
  ]);
  await shown(".case").locator(`.trace:not([points="${firstTrace}"], [points=""])`).waitFor({ state: "attached" });
  expect(await shown(".lane").allTextContents()).toEqual(["producer", "kafka-1", "worker-1", "postgres"]);

  await page.goBack();
  expect(await shown(".chip").count()).toBe(3);
});

test("plots lag beside the effects that are still missing", async () => {
  await page.goto(`${address}#redis/row/lossy`);
  const plot = shown(".plot .u-over").first();
  await plot.hover({ position: { x: (await plot.boundingBox()).width - 2, y: 50 } });
  const legend = shown(".u-legend").first();
  await legend.getByText("8", { exact: true }).waitFor();
  expect(await legend.innerText()).toMatch(/effect still missing\s*8\s*broker's lag\s*0/);
});

test("zooms a plot by dragging and by keys, and resets it", async () => {
  await page.goto(`${address}#redis/row/lossy`);
  const [plot, reset] = [shown(".plot").first(), shown(".reset").first()];
  const seconds = async () => (await plot.getAttribute("data-shown")).split(" ").map(Number);
  const picture = () => plot.locator("canvas").evaluate((canvas) => canvas.toDataURL());
  await plot.locator(".u-over").scrollIntoViewIfNeeded();
  const [[, whole], unzoomed] = [await seconds(), await picture()];
  expect(await reset.isDisabled()).toBe(true);

  const { x, y, width } = await plot.locator(".u-over").boundingBox();
  await page.mouse.move(x + width / 4, y + 50);
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + 50, { steps: 4 });
  await page.mouse.up();
  expect((await seconds()).map((each) => each / whole)).toEqual([expect.closeTo(0.25, 1), expect.closeTo(0.5, 1)]);
  expect(await picture()).not.toBe(unzoomed);
  await reset.click();
  expect(await seconds()).toEqual([0, whole]);
  expect(await picture()).toBe(unzoomed);

  for (const key of ["+", "ArrowLeft", "ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key);
  expect(await seconds()).toEqual([0, whole / 2]);
  await page.keyboard.press("Escape");
  expect(await seconds()).toEqual([0, whole]);
});

test("shows each case's setting, and finds cases by it", async () => {
  await page.getByLabel("Find a case").fill("LEADER kafka");
  expect(await shown(".chip").allInnerTexts()).toEqual([
    expect.stringMatching(/unsafe\s+the leader alone\s+lost-event/),
  ]);
  await page.getByLabel("Find a case").fill("nothing like it");
  expect(await shown(".none-found").count()).toBe(1);
});

test.each([
  ["its link", () => shown(".back").click()],
  ["the browser's Back", () => page.goBack()],
])("comes back to the same place in the matrix by %s, with the brokers in view", async (_, goBack) => {
  const far = page.locator('[href="#kafka/row-20/held"]');
  await far.scrollIntoViewIfNeeded();
  const { y } = await far.boundingBox();
  await far.click();
  await shown(".case").waitFor();
  await goBack();
  await far.and(page.locator(":focus")).waitFor();
  expect((await far.boundingBox()).y).toBe(y);
  expect(await page.evaluate("scrollY")).toBeGreaterThan(500);
  expect((await shown(".matrix thead th").first().boundingBox()).y).toBe(0);
});

test.each([
  [1280, 720],
  [390, 664],
])("at %i px a failed chaos run names its fault and its command on the first screen", async (width, height) => {
  await page.setViewportSize({ width, height });
  await page.goto(chaosAddress);
  expect(await shown(".culprit").innerText()).toMatch(/^#4 partition .* with #5 disk-wipe .*, in episode 2/);
  for (const part of [shown(".culprit"), shown(".command").first(), shown(".copy").first()]) {
    const box = await part.boundingBox();
    expect(box.y + box.height).toBeLessThan(height);
    expect(box.x + box.width).toBeLessThanOrEqual(width);
  }

  const boxes = async (selector) => Promise.all((await shown(selector).all()).map((each) => each.boundingBox()));
  const [labels, bars] = [await boxes(".fault-name"), await boxes("rect.fault")];
  const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  expect(labels).toHaveLength(4);
  expect(labels.filter((label) => bars.some((bar) => overlap(label, bar)))).toEqual([]);
});

test("at 390 px neither the matrix nor an event's path is cut off", async () => {
  await page.setViewportSize({ width: 390, height: 664 });
  const cutOff = (selector) =>
    shown(selector).evaluateAll((all) => all.filter((each) => each.getBoundingClientRect().right > 390).length);
  expect(await cutOff(".chip")).toBe(0);
  await chip("lossy").click();
  expect(await cutOff(".paths td")).toBe(0);
  const scrolls = (each) => each.scrollHeight > each.clientHeight + 1 || each.scrollWidth > each.clientWidth + 1;
  expect(await shown(".paths > div").evaluate(scrolls)).toBe(false);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
});

test("the replay command, copied by keyboard from a folder that has moved, finds its schedule", async () => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto(chaosAddress);
  for (const key of ["Tab", "Tab"]) await page.keyboard.press(key);
  expect(await page.locator(":focus").getAttribute("class")).toBe("command");
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  await page.getByText("Copied").waitFor();
  const command = await page.evaluate("navigator.clipboard.readText()");

  const npx = `npx() { shift; "$NODE" "$PROGRAM" "$@"; }`;
  const env = { NODE: process.execPath, PROGRAM: packagePath("dist/bin/brokerproof.js") };
  const { stdout } = await execa("sh", ["-c", `${npx}; ${command} --plan --json`], { env });
  expect(JSON.parse(stdout)).toEqual(SCHEDULE);
});

test("shows users' text as text", async () => {
  expect(await shown(".conclusions li").textContent()).toBe(printable(AWKWARD));
  await page.locator(".chip", { hasText: "#1" }).click();
  expect(await shown(".paths summary b").textContent()).toBe(printable(AWKWARD));
  expect(await shown(".command").textContent()).toBe(printable(AWKWARD));
  expect(await page.locator("img").count()).toBe(0);
  expect(await page.locator("script").count()).toBe(1);
});

test.each(["light", "dark"])("text has enough contrast in %s", async (colorScheme) => {
  await page.emulateMedia({ colorScheme });
  const luminance = async (name) => {
    const rgb = await page.evaluate(
      `document.body.style.color = "var(--${name})", getComputedStyle(document.body).color`,
    );
    const [r, g, b] = rgb.match(/\d+/g).map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const background = await luminance("panel");
  expect(background > 0.5).toBe(colorScheme === "light");
  for (const name of ["ink", "quiet", "link", "safe", "unsafe", "fail", "inconclusive"]) {
    const text = await luminance(name);
    expect(Math.max(text / background, background / text)).toBeGreaterThan(4.5);
  }
});
