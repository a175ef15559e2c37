import { checkedLength, textLine, type Framing, type Head, type Reading } from "../runtime/tap/framing.js";

const CRLF = 2;

type Fields = Map<string, string>;

/** A method and a path, without the parts that have a digit and are no version, since those are values. */
export const routeOf = (request: string): string =>
  request.replace(/\?.*/s, "").replace(/(?<=\/)(?!v\d+(\/|$))[^/]*\d[^/]*/g, "?");

/** Whatever doesn't begin with a letter, such as TLS, may never end a line. */
function* firstLine(shape: RegExp): Reading<string[]> {
  const first = (yield 1).toString("latin1");
  const parts = /[A-Z]/.test(first) && shape.exec(first + (yield* textLine()));
  if (!parts) throw new Error("it is not HTTP/1");
  return parts.slice(1);
}

function* fields(): Reading<Fields> {
  const found: Fields = new Map();
  for (let line = yield* textLine(); line !== ""; line = yield* textLine()) {
    const [name = "", value = ""] = line.toLowerCase().split(/:\s*/, 2);
    found.set(name, value);
  }
  return found;
}

function* chunks(): Reading<void> {
  for (;;) {
    const size = checkedLength(parseInt(yield* textLine(), 16));
    if (size === 0) break;
    yield { skip: size + CRLF };
  }
  yield* fields();
}

function bodyOf(head: Fields, otherwise: number): Head["rest"] {
  if (head.get("transfer-encoding")?.endsWith("chunked")) return chunks();
  return head.has("content-length") ? checkedLength(Number(head.get("content-length"))) : otherwise;
}

/** HTTP/1. A type is a method and a path without its query, such as `POST /charges`. A reply has its request's. */
export function framing(): Framing {
  const open: string[] = [];
  return {
    *request() {
      const [method = "", path = ""] = yield* firstLine(/^([A-Z]+) ([^ ?]+)\S* HTTP\/1\.[01]$/);
      const type = `${method} ${path}`;
      open.push(type);
      return { type, gist: { text: routeOf(type) }, exchange: type, rest: bodyOf(yield* fields(), 0) };
    },
    *reply() {
      const [status = ""] = yield* firstLine(/^HTTP\/1\.[01] (\d{3})/);
      const head = yield* fields();
      if (status === "101") throw new Error("the connection has changed its protocol");
      if (status.startsWith("1")) return { type: status, rest: 0 };
      const type = open.shift() ?? status;
      const isEmpty = type.startsWith("HEAD ") || status === "204" || status === "304";
      // With no length, it ends with its connection.
      return { type, exchange: type, rest: isEmpty ? 0 : bodyOf(head, Infinity) };
    },
  };
}
