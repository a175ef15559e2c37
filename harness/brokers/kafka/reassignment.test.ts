import { expect, test } from "@jest/globals";
import { placementWithout } from "./reassignment.js";

test.each([
  ["a spare broker takes its place, and leads", 2, [1, 2], [3, 1]],
  ["with no spare, the leader comes last", 2, [1, 2, 3], [3, 1]],
  ["the leader leaves", 1, [1, 2, 3], [2, 3]],
  ["the only copy moves", 1, [1], [2]],
])("%s", (...[, leaving, replicas, expected]) => {
  expect(placementWithout(leaving, { partition: 0, leader: 1, replicas }, [1, 2, 3]).replicas).toEqual(expected);
});
