import { repeatedBecause, UNREPLICATED } from "../known-damage.js";
import type { Library } from "../library.js";
import { goDriver } from "./install.js";

export const GO_REDIS: Library = {
  broker: "redis",
  name: "go-redis",
  packageName: "go-redis",
  version: "9.24.0",
  driver: goDriver({ name: "go-redis", path: "github.com/redis/go-redis/v9", minimumGo: "1.26" }),
  profiles: [
    {
      name: "defaults",
      // `Options.MaxRetries`: it tries any command three more times.
      producer: {
        promises: [],
        damage: [repeatedBecause("it sends an unanswered XADD again"), UNREPLICATED],
      },
      // Redis keeps an entry pending until XACK.
      consumer: { promises: ["survives-crash", "clean-stop"] },
    },
    {
      name: "safest",
      // It is -1 that turns retries off, not 0. Each call blocks until its reply, which keeps the order.
      producer: {
        settings: { MaxRetries: -1, waitForReplicas: true },
        promises: ["survives-failover", "no-duplicates", "ordered"],
      },
    },
  ],
};
