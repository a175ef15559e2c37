import type { DriverOptions, ToolClientSpec } from "../../clients/protocol.js";
import { javaDriverSource } from "../../clients/tool-driver.js";
import { java, LOG_FILES } from "./java.js";
import { PULSAR } from "./program.js";
import type { PulsarTopic } from "./topic.js";

const RECONNECTS_SOON = { maxBackoffIntervalNanos: 1e9 };
const CONFIRMED_ACKS = { ackReceiptEnabled: true, batchIndexAckEnabled: true };

/** Pulsar's own client. With `input` it may read too, up to `batchSize` events at a time. */
export function pulsarJavaClient(
  output: PulsarTopic,
  isTransactional: boolean,
  input?: PulsarTopic,
  batchSize = 1,
): ToolClientSpec {
  const source = "PulsarDriver.java";
  const options: DriverOptions = {
    ...output.endpoint(),
    role: isTransactional ? "transactions" : "producer",
    name: "java",
    settings: isTransactional ? { batchingEnabled: batchSize > 1, sendTimeoutMs: 0 } : {},
  };
  return {
    tool: { program: PULSAR, files: { ...LOG_FILES, ...javaDriverSource(source) }, command: java(source, 256) },
    options: {
      ...options,
      clientSettings: isTransactional ? RECONNECTS_SOON : {},
      flushesEachCall: true,
      // Where it batches, its ids don't always name a message as a reader's do.
      omitsPlaces: !isTransactional,
      batchSize,
      input: input && { ...input.endpoint(), settings: CONFIRMED_ACKS },
    },
  };
}
