import { repeatedBecause, UNREPLICATED } from "../known-damage.js";
import { SAFEST, type Library } from "../library.js";
import { fromPyPi } from "./install.js";

// Its docs promise nothing about delivery. `Redis()` retries ten times after a broken connection or 5 s of silence.
// Without that, a call is one command that ends before the next begins, and the rest is what Redis says of WAIT and XACK.
export const REDIS_PY: Library = {
  broker: "redis",
  name: "redis-py",
  version: "8.2.1",
  ...fromPyPi("redis", "redis_py_driver.py"),
  profiles: [
    {
      name: "defaults",
      producer: {
        promises: [],
        damage: [
          repeatedBecause("its default retry sends any command again after a broken connection or 5 s without a reply"),
          UNREPLICATED,
        ],
      },
      consumer: { promises: ["survives-crash", "clean-stop"] },
    },
    {
      name: SAFEST,
      producer: {
        settings: { retry: null, waitForReplicas: true },
        promises: ["survives-failover", "no-duplicates", "ordered"],
      },
    },
  ],
};
