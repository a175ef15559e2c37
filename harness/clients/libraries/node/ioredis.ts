import { UNREPLICATED } from "../known-damage.js";
import { NO_RESENDING } from "../../ioredis/connection.js";
import { SAFEST, type Library } from "../library.js";
import { nodeLibraryDriver, npmPackage } from "./install.js";

export const IOREDIS: Library = {
  broker: "redis",
  name: "ioredis",
  packageName: "ioredis",
  version: "6.2.0",
  driver: (version) => nodeLibraryDriver("ioredis", npmPackage("ioredis", version)),
  profiles: [
    {
      name: "defaults",
      // Its docs say that it sends unanswered commands again once it has reconnected.
      producer: {
        promises: [],
        neverTimesOut: true,
        damage: [
          {
            trials: ["reply-lost", "request-held"],
            shows: ["duplicate-event"],
            why: "it sends an unanswered XADD again once it has reconnected",
          },
          UNREPLICATED,
        ],
      },
      // Redis keeps an entry pending until its XACK.
      consumer: { promises: ["survives-crash", "clean-stop"] },
    },
    {
      name: SAFEST,
      // Each command is written once, and Redis runs a connection's commands in order.
      producer: {
        settings: { ...NO_RESENDING, waitForReplicas: true },
        promises: ["survives-failover", "no-duplicates", "ordered"],
      },
    },
  ],
};
