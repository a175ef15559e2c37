import { UsageError } from "../../../support/errors.js";
import { PULSAR_CLIENT } from "../../pulsar-client/install.js";
import { SAFEST, type Library } from "../library.js";
import { nodeLibraryDriver } from "./install.js";

const VERSION = "1.17.0";
/** Pulsar's docs ask for no send time-out, but the binding takes their 0 for its default of 30 s. */
const LONGEST_SEND_MS = 2 ** 31 - 1;

export const PULSAR_NODE_CLIENT: Library = {
  broker: "pulsar",
  name: "pulsar-client",
  packageName: "pulsar-client",
  version: VERSION,
  driver(version) {
    if (version === VERSION) return nodeLibraryDriver("pulsar-client", PULSAR_CLIENT);
    throw new UsageError(
      `pulsar-client can be tried only in version ${VERSION}, since each version needs its own native library. To try ${version}, install it and give --driver.`,
    );
  },
  profiles: [
    {
      name: "defaults",
      // Pulsar's docs: a send is acknowledged once the bookies have it, and a key's messages keep their order.
      producer: { promises: ["survives-failover", "ordered"] },
      // Only a message that was not acknowledged is delivered again.
      consumer: { promises: ["survives-crash", "clean-stop"] },
    },
    {
      name: SAFEST,
      // Deduplication also goes by the producer's name. The one that the broker gives it lasts as long as it does.
      producer: {
        settings: { sendTimeoutMs: LONGEST_SEND_MS },
        promises: ["survives-failover", "ordered", "no-duplicates"],
        neverTimesOut: true,
      },
    },
  ],
};
