import { DEFAULT_SOURCE, type ClusterConfig, type Scope } from "../settings/model.js";
import { groupBy } from "../support/lists.js";
import { readText } from "../support/text.js";
import type { Change } from "./fix.js";
import { placeOfSource, writtenIn, type FilePlace } from "./places.js";

/** A line that holds one name and one plain value. No other is ever quoted, since it could hold a secret too. */
const ASSIGNMENT = /^(\s*(?:- )?["']?)([\w.-]+)(["']?(?:\s*[=:]\s*|\s+)["']?)([\w.,+-]+)(["']?,?)(?:\s+#.*)?\s*$/;
const PLAIN_VALUE = /^[\w.,+-]+$/;

const OWNERS: Record<Scope, string> = {
  layout: "the deployment",
  broker: "the servers' config",
  topic: "the topic's config",
  producer: "the producer",
  consumer: "the consumer",
  bookie: "the bookies' config",
  sentinel: "the Sentinels' config",
};

function assignmentAt({ file, line }: FilePlace) {
  const match = ASSIGNMENT.exec(readText(file).content.split("\n")[line - 1] ?? "");
  if (!match) return undefined;
  const [, lead = "", name = "", separator = "", value = "", end = ""] = match;
  return { lead, name, value, rewritten: (key: string, to: string) => `${lead}${key}${separator}${to}${end}`.trim() };
}

/** `KAFKA_MIN_INSYNC_REPLICAS` spells `min.insync.replicas`, and Spring's `auto-offset-reset` spells its key too. */
const letters = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");

function editOf(config: ClusterConfig, { scope, key, from, to, source }: Change): { where: string; lines: string[] } {
  const inWords = [`set ${key} to ${to || '""'}${from ? `, in place of ${from}` : ""}`];
  const place = placeOfSource(source);
  if (place) {
    const own = assignmentAt(place);
    const isItsLine = own && letters(own.name).endsWith(letters(key)) && PLAIN_VALUE.test(to);
    const lines = isItsLine && [`- ${own.rewritten(own.name, own.value)}`, `+ ${own.rewritten(own.name, to)}`];
    return { where: `In ${source}`, lines: lines || inWords };
  }
  // A flat file that has another setting of the scope shows how this one is written.
  for (const sibling of source === DEFAULT_SOURCE && PLAIN_VALUE.test(to) ? writtenIn(config, scope) : []) {
    const model = assignmentAt(sibling);
    if (model?.lead !== "" || model.name !== sibling.key || scope === "layout") continue;
    return { where: `In ${sibling.file}`, lines: [`+ ${model.rewritten(key, to)}`] };
  }
  return { where: `In ${OWNERS[scope]}${source === DEFAULT_SOURCE ? "" : ` (given by ${source})`}`, lines: inWords };
}

/** A change as lines for the user's own files, in their syntax where that is certain and in words elsewhere. */
export const editsFor = (config: ClusterConfig, changes: readonly Change[]): string[] =>
  groupBy(
    changes.map((change) => editOf(config, change)),
    ({ where }) => where,
  ).flatMap((edits) => [edits[0].where, ...edits.flatMap(({ lines }) => lines.map((line) => `  ${line}`))]);
