import { SCALE_WIDTH } from "./time-scale.js";

const MOST_ROWS = 4;
/** Of the scale, where the timeline is at its narrowest. */
const CHARACTER_WIDTH = 14;
const LABEL_GAP = 20;
const MOST_BARS_WITH_NAMES = 6;

interface Bar {
  number: number;
  name: string;
  from: number;
  to: number;
}

type Labelled<Own> = Own & { label: string; isLabelBefore: boolean; left: number; right: number };

/** Puts a lane's bars in rows, so that no label lies on another bar or label. A bar that fits nowhere gets no label. */
export function stacked<Own extends Bar>(bars: readonly Own[]): Labelled<Own>[][] {
  const rows: Labelled<Own>[][] = [];
  const crowded: Labelled<Own>[] = [];
  for (const bar of bars) {
    const { number, name, from, to } = bar;
    const widthOf = (text: string) => text.length * CHARACTER_WIDTH + LABEL_GAP;
    const named = `${number} ${name}`;
    const hasName = bars.length <= MOST_BARS_WITH_NAMES && widthOf(named) <= Math.max(from, SCALE_WIDTH - to);
    const label = hasName ? named : String(number);
    const isLabelBefore = to + widthOf(label) > SCALE_WIDTH;
    const [left, right] = isLabelBefore ? [from - widthOf(label), to] : [from, to + widthOf(label)];
    const placed = { ...bar, label, isLabelBefore, left, right };
    const row = rows.find((others) => others.every((other) => other.right <= left || other.left >= right));
    if (row) row.push(placed);
    else if (rows.length < MOST_ROWS) rows.push([placed]);
    else crowded.push({ ...placed, label: "" });
  }
  return crowded.length > 0 ? [...rows, crowded] : rows;
}
