import { SAFEST, type Library } from "../library.js";
import { javaLibrary } from "./install.js";

export const PULSAR_JAVA_CLIENT: Library = {
  broker: "pulsar",
  ...javaLibrary({ group: "org.apache.pulsar", artifact: "pulsar-client", version: "4.2.4", main: "PulsarDriver" }),
  profiles: [
    {
      name: "defaults",
      producer: { promises: ["survives-failover", "ordered"] },
      consumer: { promises: ["survives-crash"] },
      transactions: { promises: [] },
    },
    {
      name: SAFEST,
      // Pulsar's docs on deduplication ask for a name and for no send time-out.
      producer: {
        settings: { producerName: "publisher", sendTimeoutMs: 0 },
        promises: ["survives-failover", "no-duplicates", "ordered"],
        neverTimesOut: true,
      },
      // ConsumerBuilder's docs: these make a redelivery rarer, but even a receipt doesn't rule one out.
      consumer: {
        settings: { ackReceiptEnabled: true, acknowledgementsGroupTimeMicros: 0 },
        promises: ["survives-crash"],
      },
    },
  ],
};
