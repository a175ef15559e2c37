import ora from "ora";
import type { Progress } from "../support/progress.js";
import { printable } from "../support/words.js";

/** Where lines can't be redrawn. */
const DETAIL_EVERY_MS = 5000;

const underWay = new Set<{ line: string }>();
// A container's terminal may report no width, and the spinner would then erase lines without end.
const isLive = process.stderr.isTTY && process.stderr.columns > 0 && !process.env.CI;
// Reading standard input would swallow Ctrl-C.
const spinner = ora({ stream: process.stderr, discardStdin: false });

function redraw(): void {
  if (!isLive) return;
  if (underWay.size === 0) spinner.stop();
  else spinner.start([...underWay].map(({ line }) => line).join("\n  "));
}

/** A spinner on a terminal, plain lines anywhere else; always on standard error. */
export const progress: Progress = async (title, work) => {
  const shown = { line: printable(title) };
  let printedAt = performance.now();
  underWay.add(shown);
  if (!isLive) console.error(`… ${shown.line}`);
  redraw();
  try {
    return await work((detail) => {
      shown.line = printable(`${title}: ${detail}`);
      redraw();
      if (isLive || performance.now() - printedAt < DETAIL_EVERY_MS) return;
      printedAt = performance.now();
      console.error(`… ${shown.line}`);
    });
  } finally {
    underWay.delete(shown);
    redraw();
  }
};

/** Our own line breaks and colours. */
// eslint-disable-next-line no-control-regex
const LAYOUT = /(\n|\u001b\[\d+m)/;

/**
 * The last guard on users' text, in escapes that leave JSON's meaning as it is. GitHub Actions obeys a line that starts
 * with `::`, even an indented one, and `##[` anywhere in a line.
 */
const harmless = (text: string): string =>
  text
    .split(LAYOUT)
    .map((part, at) => (at % 2 === 0 ? printable(part) : part))
    .join("")
    .replace(/^([^\S\n]*)::/gm, "$1\\u003a:")
    .replaceAll("##[", "#\\u0023[");

/** Prints above the spinner. */
export function print(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  if (isLive) spinner.stop();
  stream.write(harmless(text));
  // Node says nothing of a write that a full disk cut short; it is the next that fails.
  stream.write("\n");
  redraw();
}

let isBelowOneLine = false;

/** Entries of one line follow each other, and a longer one stands between blank lines. */
export function printEntry(text: string): void {
  const isOneLine = !text.includes("\n");
  print(isOneLine ? text : `${isBelowOneLine ? "\n" : ""}${text}\n`);
  isBelowOneLine = isOneLine;
}
