import { UNREPLICATED } from "../known-damage.js";
import { SAFEST, type Library } from "../library.js";
import { nodeLibraryDriver, npmPackage } from "./install.js";

export const NODE_REDIS: Library = {
  broker: "redis",
  name: "node-redis",
  packageName: "redis",
  version: "6.4.0",
  driver: (version) => nodeLibraryDriver("node-redis", npmPackage("redis", version)),
  profiles: [
    {
      name: "defaults",
      // Its Sentinel client sends a command again. Its time-out covers only one that is not yet written.
      producer: { promises: [], neverTimesOut: true, damage: [UNREPLICATED] },
      // Redis keeps an entry pending until its XACK.
      consumer: { promises: ["survives-crash", "clean-stop"] },
    },
    {
      name: SAFEST,
      // Its FAQ says that a command which was written fails with its connection, and is not sent again. Its docs say
      // nothing of order, and the send that starts a search for the primary is overtaken by those that wait for it.
      producer: {
        // With no rediscovery only the scan finds a new primary. Without it, it stays with the old one for good.
        settings: { maxCommandRediscovers: 0, scanInterval: 1000, waitForReplicas: true },
        promises: ["survives-failover", "no-duplicates"],
        neverTimesOut: true,
      },
    },
  ],
};
