import { expect, test } from "@jest/globals";
import fc from "fast-check";
import pg from "pg";
import { SqlSession, withoutValues } from "./sql-gist.js";

test.each([
  ["insert into t1 values ('it''s', 12.5, $2);", "insert into t1 values (?, ?, ?)"],
  [
    "/* trace='7' */ SELECT\n  \"col 1\" -- don't\nFROM t WHERE id IN (1, 2,3)",
    'SELECT "col 1" FROM t WHERE id IN (?)',
  ],
  ["INSERT INTO t VALUES ($1, $2), ($3, $4), ($5, $6)", "INSERT INTO t VALUES (?, ?)"],
  ["SELECT E'a\\'b', $x$ 'c $$ $x$, date'2020-01-01', ARRAY[1,2]", "SELECT ?, ?, date?, ARRAY[?]"],
  ["UPDATE t SET secret = 'cut sho", "UPDATE t SET secret = ?"],
])("%j reads as %j", (sql, gist) => expect(withoutValues(sql)).toBe(gist));

test("no text that is a value is left, however it is quoted", () => {
  const texts = fc.string({ unit: fc.constantFrom(..."'\\\"$-/*e1 \n;") });
  const isHidden = (text) =>
    withoutValues(`UPDATE t SET a = ${pg.escapeLiteral(text)} WHERE b`) === "UPDATE t SET a = ? WHERE b";
  fc.assert(fc.property(texts, isHidden), { seed: 19, numRuns: 500 });
});

test("a commit is known by the statement before it, and by whether that found rows", () => {
  const session = new SqlSession();
  const commitAfter = (tag) => {
    expect(["BEGIN", "DELETE FROM t"].map((text) => session.run(text).isTentative)).toEqual([true, true]);
    session.completed(tag);
    return session.run("COMMIT");
  };
  expect(commitAfter("DELETE 2")).toEqual({ text: "COMMIT", follows: "DELETE FROM t" });
  expect(commitAfter("DELETE 0")).toEqual({ text: "COMMIT", follows: "DELETE FROM t", foundNothing: true });
  expect(session.run("BEGIN; DELETE FROM t; COMMIT")).toEqual({ text: "BEGIN; DELETE FROM t; COMMIT" });
});
