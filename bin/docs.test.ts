import { describe, expect, test } from "@jest/globals";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { packagePath } from "../harness/support/package.js";

const read = (path) => readFileSync(packagePath(path), "utf8");
const pages = ["", "docs"].flatMap((folder) =>
  readdirSync(packagePath(folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => posix.join(folder, name)),
);
const withoutBlocks = (page) => read(page).replace(/^```.*?^```/gms, "");

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...withoutBlocks(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page) =>
  [...withoutBlocks(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    file: path ? posix.join(posix.dirname(page), path) : page,
    anchor,
  }));

function isPacked(file) {
  const entries = ["README.md", "LICENSE", ...JSON.parse(read("package.json")).files];
  const isUnder = (path) => entries.some((entry) => `${path}/`.startsWith(`${entry}/`));
  return isUnder(file) && !isUnder(`!${file}`);
}

describe.each(pages)("%s", (page) => {
  test("links only to files that the package has", () => {
    expect(linksOf(page).filter(({ file }) => !existsSync(packagePath(file)) || !isPacked(file))).toEqual([]);
  });

  test("links only to headings that exist", () => {
    const toHeadings = linksOf(page).filter(({ file, anchor }) => anchor && existsSync(packagePath(file)));
    expect(toHeadings.filter(({ file, anchor }) => !anchorsOf(file).includes(anchor))).toEqual([]);
  });
});

test("every page is linked from the README or from CONTRIBUTING.md", () => {
  const linked = ["README.md", "CONTRIBUTING.md"].flatMap(linksOf).map(({ file }) => file);
  expect(pages.filter((page) => page !== "README.md" && !linked.includes(page))).toEqual([]);
});

test.each(pages.filter((page) => page.startsWith("docs/guide-")))("%s shows the example files as they are", (page) => {
  const examples = readdirSync(packagePath("examples/kafka")).map((name) => read(`examples/kafka/${name}`));
  const shown = [...read(page).matchAll(/^```(?:properties|js|ts|sql)\n(.*?)^```/gms)].map(([, text]) => text);
  expect(shown).not.toEqual([]);
  expect(shown.filter((text) => !examples.some((example) => example.includes(text)))).toEqual([]);
});
