// Draws the plots, and zooms them.
/* global uPlot */

/**
 * @typedef {object} Plot
 * @property {{ label: string, points: [seconds: number, value: number | null][] }[]} series
 * @property {[from: number, to: number | null][]} faults
 * @property {boolean} logarithmic
 * @property {number} untilSeconds
 */

const PLOT_HEIGHT = 220;
const LEAST_SECONDS_SHOWN = 0.01;
/** uPlot's mode in which a line's gap reaches to its own next point, not to another line's. */
const WIDEN_GAPS = 2;
/** Each line differs in its dashes too, so that the plots read without colour. */
const LINES = [
  { colour: "--fail", dash: [], width: 2 },
  { colour: "--link", dash: [7, 4], width: 1.5 },
  { colour: "--ink", dash: [2, 3], width: 1.5 },
];

/** @param {string} name */
const colour = (name) => () => getComputedStyle(document.body).getPropertyValue(name);

/** @param {HTMLElement} element */
function drawPlot(element) {
  /** @type {Plot} */
  const { series: lines, faults, logarithmic, untilSeconds } = JSON.parse(element.dataset.plot ?? "");
  const rule = { stroke: colour("--rule"), width: 1 };
  /** @type {uPlot.Axis} */
  const powersOfTen = {
    splits: (_, _axis, min, max) =>
      Array.from({ length: 9 }, (_, n) => 10 ** (n - 1)).filter((v) => v >= min && v <= max),
    filter: (_, splits) => splits,
  };
  const axis = { font: "11px Inter, system-ui, sans-serif", stroke: colour("--quiet"), grid: rule, ticks: rule };

  /** @param {uPlot} plot */
  const shadeFaults = (plot) => {
    const { ctx, bbox } = plot;
    /** @param {number} seconds */
    const x = (seconds) => Math.min(bbox.left + bbox.width, Math.max(bbox.left, plot.valToPos(seconds, "x", true)));
    ctx.save();
    Object.assign(ctx, { fillStyle: colour("--unsafe")(), globalAlpha: 0.14 });
    for (const [from, to] of faults)
      ctx.fillRect(x(from), bbox.top, Math.max(1, x(to ?? Infinity) - x(from)), bbox.height);
    ctx.restore();
  };

  /** @type {uPlot.Options} */
  const options = {
    width: element.clientWidth,
    height: PLOT_HEIGHT,
    scales: {
      x: { time: false, min: 0, max: untilSeconds },
      y: logarithmic ? { distr: 3 } : { range: (_, _min, max) => [0, Math.max(1, max * 1.1)] },
    },
    axes: [
      { ...axis, size: 30, values: (_, splits) => splits.map((seconds) => `${Number(seconds.toFixed(3))} s`) },
      { ...axis, size: 60, ...(logarithmic && powersOfTen) },
    ],
    legend: { markers: { dash: (_, index) => ["solid", "dashed", "dotted"][index - 1] ?? "solid" } },
    series: [
      { label: "at", value: (_, seconds) => `${seconds} s` },
      ...lines.map(({ label }, index) => ({
        label,
        ...LINES[index],
        stroke: colour(LINES[index]?.colour ?? "--ink"),
        // A value between two gaps has no line to be seen by.
        points: { show: true, size: index === 0 ? 3 : 1.5, width: 0, fill: colour(LINES[index]?.colour ?? "--ink") },
      })),
    ],
    // uPlot's own double click shows the data's range, which may end before the case does.
    cursor: { bind: { dblclick: () => null } },
    hooks: { drawClear: [shadeFaults] },
  };
  const data = uPlot.join(
    lines.map(({ points }) => [points.map(([seconds]) => seconds), points.map(([, value]) => value)]),
    lines.map(() => [WIDEN_GAPS, WIDEN_GAPS]),
  );
  const plot = new uPlot(options, data, element);
  offerZoom(plot, element, untilSeconds);
  return plot;
}

/**
 * uPlot zooms on a drag. This adds the keys, and the ways back.
 * @param {uPlot} plot
 * @param {HTMLElement} element
 * @param {number} whole
 */
function offerZoom(plot, element, whole) {
  const button = element.parentElement?.querySelector("button");
  const shown = () => ({ min: 0, max: whole, ...plot.scales.x });
  /** @type {(factor: number, shift?: number) => void} */
  const move = (factor, shift = 0) => {
    const { min, max } = shown();
    const span = Math.min(whole, Math.max(LEAST_SECONDS_SHOWN, (max - min) * factor));
    const from = Math.max(0, Math.min(whole - span, (min + max - span) / 2 + shift * span));
    plot.setScale("x", { min: from, max: from + span });
  };
  const reset = () => move(Infinity);
  /** @type {Record<string, () => void>} */
  const keys = {
    "+": () => move(0.5),
    "=": () => move(0.5),
    "-": () => move(2),
    ArrowLeft: () => move(1, -0.25),
    ArrowRight: () => move(1, 0.25),
    Escape: reset,
  };
  element.addEventListener("keydown", (event) => {
    const action = keys[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  element.addEventListener("dblclick", reset);
  button?.addEventListener("click", () => {
    reset();
    element.focus();
  });
  plot.hooks.setScale = [
    () => {
      const { min, max } = shown();
      element.dataset.shown = `${min} ${max}`;
      button?.toggleAttribute("disabled", min === 0 && max === whole);
    },
  ];
}

/** @type {Map<Element, uPlot>} */
const plots = new Map();
// A plot has a width only once its case is shown, so that is when it is drawn.
const resizing = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (!(target instanceof HTMLElement) || target.clientWidth === 0) continue;
    const plot = plots.get(target);
    if (plot) plot.setSize({ width: target.clientWidth, height: PLOT_HEIGHT });
    else plots.set(target, drawPlot(target));
  }
});
for (const element of document.querySelectorAll(".plot")) resizing.observe(element);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plots.forEach((plot) => plot.redraw()));
