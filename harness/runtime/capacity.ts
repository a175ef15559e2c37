import { availableParallelism, totalmem } from "node:os";
import type { Capacity } from "./runtime.js";

const BYTES_PER_CLUSTER = 3 * 2 ** 30;
const MOST_CLUSTERS = 12;

export const capacityOfMachine = (): Capacity => ({
  cores: availableParallelism(),
  // A container's limit, which is 0 or huge where there is none.
  memoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
});

/** Cases wait for timers a third of the time, so three clusters keep two cores busy. Steady load takes a core each. */
export const clustersAtOnce = ({ cores, memoryBytes }: Capacity, perCore = 1.5): number =>
  Math.max(1, Math.floor(Math.min(perCore * cores, MOST_CLUSTERS, memoryBytes / BYTES_PER_CLUSTER)));

export const capacityInWords = ({ cores, memoryBytes }: Capacity): string =>
  `${cores} ${cores === 1 ? "core" : "cores"} and ${(memoryBytes / 2 ** 30).toFixed(1)} GiB`;
