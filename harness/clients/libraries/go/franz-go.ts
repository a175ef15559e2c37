import type { Library } from "../library.js";
import { goDriver } from "./install.js";

export const FRANZ_GO: Library = {
  broker: "kafka",
  name: "franz-go",
  packageName: "franz-go",
  version: "1.22.3",
  driver: goDriver({ name: "franz-go", path: "github.com/twmb/franz-go", minimumGo: "1.26" }),
  profiles: [
    {
      name: "defaults",
      // It is idempotent and waits for all replicas, and `Produce` promises the order of each partition.
      producer: { promises: ["survives-failover", "no-duplicates", "ordered"] },
      // docs/producing-and-consuming.md: it commits only earlier polls by itself, and commits as it leaves.
      consumer: { promises: ["survives-crash", "clean-stop"] },
      transactions: { promises: [] },
    },
    {
      name: "safest",
      // The same page recommends these, with `CommitUncommittedOffsets` after each poll is handled.
      consumer: {
        settings: { BlockRebalanceOnPoll: true, DisableAutoCommit: true },
        promises: ["survives-crash", "clean-stop"],
      },
    },
  ],
};
