import type { Gist } from "../runtime/tap/framing.js";

/** In one pass, since each may hold what looks like another. A statement that was cut short may end inside one. */
const TOKEN = new RegExp(
  [
    String.raw`(?<comment>--[^\n]*|/\*.*?(?:\*/|$))`,
    String.raw`(?<name>"[^"]*"|[a-z_][\w$]*(?![\w$'])|(?:[a-z_][\w$]+|[^e\W\d])(?='))`,
    String.raw`e'(?:[^'\\]|\\.|'')*(?:'|$)`,
    String.raw`'(?:[^']|'')*(?:'|$)`,
    String.raw`\$(?<tag>[a-z_]\w*|)\$.*?(?:\$\k<tag>\$|$)`,
    String.raw`\$?\d+(?:\.\d+)?(?:e[+-]?\d+)?`,
  ].join("|"),
  "gis",
);

/** With `?` for each value or parameter, and lists of any length as one item, so that a batch reads like one event. */
export function withoutValues(sql: string): string {
  return sql
    .replace(TOKEN, (token, comment?: string, name?: string) => (comment ? " " : name ? token : "?"))
    .replace(/\s+/g, " ")
    .replace(/(\([^()]*\?[^()]*\))(?: ?, ?\1)+/g, "$1")
    .replace(/(\bin ?\(|\[) ?\?(?: ?, ?\?)+/gi, "$1?")
    .replace(/^ | ?;? ?$/g, "");
}

const BEGINS = /^ ?(begin|start transaction)\b/i;
export const COMMITS = /^ ?(commit|end)\b/i;
const ROLLS_BACK = /^ ?(abort|rollback(?!.*\bto\b))\b/i;

/** Follows one connection's statements, to tell which of them are inside a transaction. */
export class SqlSession {
  private isInTransaction = false;
  private last: Pick<Gist, "follows" | "foundNothing"> = {};

  /** `text` has no values, and may be several statements. */
  run(text: string): Gist {
    const { last } = this;
    for (const statement of text.split(";")) {
      if (BEGINS.test(statement)) this.isInTransaction = true;
      if (COMMITS.test(statement) || ROLLS_BACK.test(statement)) this.isInTransaction = false;
    }
    this.last =
      this.isInTransaction && !/^release\b/i.test(text) ? { follows: text } : this.isInTransaction ? last : {};
    if (this.isInTransaction) return { text, isTentative: true };
    return COMMITS.test(text) ? { text, ...last } : { text };
  }

  /** `tag` is the server's, such as `UPDATE 0`. */
  completed(tag: string): void {
    if (/ \d+$/.test(tag)) this.last = { ...this.last, foundNothing: tag.endsWith(" 0") || undefined };
  }
}
