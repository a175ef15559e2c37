import { printable, someOf } from "../support/words.js";
import type { BrokerFiles } from "./broker-files.js";
import type { Survey } from "./survey.js";

const comment = (text: string): string => `// ${printable(text)}`;
const literal = (value: string | readonly string[]): string =>
  typeof value === "string" ? printable(JSON.stringify(value)) : `[${value.map(literal).join(", ")}]`;
const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
const section = (name: string, lines: readonly string[]): string[] => [`${name}: {`, ...indented(lines), "},"];

/** The keys that say what a gap's flags would. A value that decides a verdict is never guessed, so they are comments. */
function keysFor(gaps: BrokerFiles["gaps"]): string[] {
  const assigned = new Map<string, string[]>();
  const plain = gaps.flatMap(({ reason, flag }) => {
    const [, name = "", setting, value = ""] = /--([\w-]+) (?:([^\s=]+)=)?([^\s,]+)/.exec(flag) ?? [];
    const key = name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
    if (setting === undefined) return [comment(`${key}: ${value === "N" ? value : literal(value)}, // ${reason}`)];
    assigned.set(key, [...(assigned.get(key) ?? []), comment(`${literal(setting)}: ${value}, // ${reason}`)]);
    return [];
  });
  return [...plain, ...[...assigned].flatMap(([key, lines]) => section(key, lines))];
}

/** No file has this name, so nothing runs until the user has chosen. With no file, a client's safe defaults could pass. */
export const CLIENT_TO_CHOOSE = "YOUR-CLIENT-FILE";

function aboutCluster({ files, others, rivalClients, gaps }: BrokerFiles): string[] {
  const mustChoose = rivalClients.length > 0;
  return [
    ...(others.length > 0 ? [comment(`Also found, and left out: ${someOf(others, 10)}`)] : []),
    ...(mustChoose ? [comment(`Put one application's files in the last place: ${someOf(rivalClients, 10)}`)] : []),
    `const files = ${literal(mustChoose ? [...files, CLIENT_TO_CHOOSE] : files)};`,
    comment(
      gaps.length > 0
        ? "The files don't say these. Fill them in as they are in production."
        : "What the files don't say goes here.",
    ),
    ...(gaps.length > 0 ? ["const deployment = {", ...indented(keysFor(gaps)), "};"] : ["const deployment = {};"]),
    "",
  ];
}

export const serviceBrokerOf = ({ clientsOf, brokerFiles }: Survey): string | undefined =>
  clientsOf.find((broker) => broker === brokerFiles?.broker) ?? clientsOf[0];

function verifySection(survey: Survey): string[] {
  const { command, schemas, clientsOf } = survey;
  const broker = serviceBrokerOf(survey);
  const [schema = "schema.sql"] = schemas;
  const lines = section("verify", [
    ...(clientsOf.length > 1 ? [comment(`The project has clients for ${clientsOf.join(" and ")}.`)] : []),
    `broker: ${literal(broker ?? "kafka")},`,
    comment("It must take its addresses from BROKER_URL, TOPIC, GROUP and DATABASE_URL."),
    `command: ${literal(command ?? ["./your-service"])},`,
    ...(schemas.length > 1 ? [comment(`It takes one file, and several create tables: ${someOf(schemas)}`)] : []),
    schemas.length === 1 ? `schema: ${literal(schema)},` : comment(`schema: ${literal(schema)},`),
  ]);
  return broker && command ? lines : lines.map(comment);
}

/** A section for which the project has nothing is there as a comment. */
export function configText(survey: Survey, hasTypes: boolean): string {
  const { brokerFiles } = survey;
  const sections = [
    ...(brokerFiles
      ? ["validate: { files, ...deployment },", "chaos: { config: files, ...deployment },"]
      : [comment('validate: { files: ["server.properties"] },')]),
    ...verifySection(survey),
  ];
  return [
    comment(
      "Each key is a flag of its command, and paths are relative to this file. See brokerproof's docs/your-project.md.",
    ),
    ...(hasTypes ? ['import type { ProjectConfig } from "brokerproof";'] : []),
    "",
    ...(brokerFiles ? aboutCluster(brokerFiles) : []),
    "export default {",
    ...indented(sections),
    hasTypes ? "} satisfies ProjectConfig;" : "};",
    "",
  ].join("\n");
}
