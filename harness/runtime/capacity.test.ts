import { expect, test } from "@jest/globals";
import { clustersAtOnce } from "./capacity.js";

test.each([
  ["Colima as it comes", 2, 1.9, 1],
  ["Docker Desktop with many cores", 12, 7.7, 2],
  ["a small server", 2, 24, 3],
  ["a large one", 64, 256, 12],
])("%s, with %d cores and %d GiB, runs %d at once", (_, cores, gibibytes, clusters) => {
  expect(clustersAtOnce({ cores, memoryBytes: gibibytes * 2 ** 30 })).toBe(clusters);
});
