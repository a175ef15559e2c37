import type { DriverOptions, ToolClientSpec } from "../../clients/protocol.js";
import { javaDriverSource } from "../../clients/tool-driver.js";
import { javaCommand, LOGGING_FILES, type Properties } from "./java.js";
import { KAFKA } from "./program.js";
import type { KafkaTopic } from "./topic.js";

const SOURCE = "KafkaDriver.java";

const driver = (): ToolClientSpec["tool"] => ({
  program: KAFKA,
  files: { ...LOGGING_FILES, ...javaDriverSource(SOURCE) },
  command: javaCommand(SOURCE, []),
});

/** A team's properties may be another version's, or a plug-in's. */
const optionsFor = (topic: KafkaTopic, settings: Properties) => ({
  ...topic.endpoint(),
  settings,
  allowsUnknownSettings: true,
});

function producerOptions(topic: KafkaTopic, properties: Properties): DriverOptions {
  const id = properties["transactional.id"];
  return { ...optionsFor(topic, properties), role: id === undefined ? "producer" : "transactions", name: id ?? "java" };
}

/** Kafka's own producer, with these properties over its defaults. Its cluster needs `java-sources`. */
export const kafkaJavaProducer = (topic: KafkaTopic, properties: Properties = {}): ToolClientSpec => ({
  tool: driver(),
  sharedAs: "java-producer",
  options: producerOptions(topic, properties),
});

/** Kafka's own producer and consumer, in a process that can be crashed. */
export const kafkaJavaStage = (
  output: KafkaTopic,
  input: KafkaTopic,
  { producer, consumer }: Record<"producer" | "consumer", Properties>,
): ToolClientSpec => ({
  tool: driver(),
  options: { ...producerOptions(output, producer), input: optionsFor(input, consumer) },
});
