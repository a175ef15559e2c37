import { expect, test } from "@jest/globals";
import pLimit from "p-limit";
import { capacityOfMachine, clustersAtOnce } from "../../runtime/capacity.js";
import { validateConfig } from "../testing.js";
import { CONFIGS, FEW_CONFIGS } from "./testing.js";

const inTurn = pLimit(clustersAtOnce(capacityOfMachine(), 1));
const QUEUE_MS = 6 * 3_600_000;

test.concurrent.each(CONFIGS.map(([name]) => name).filter((name) => !FEW_CONFIGS.includes(name)))(
  "%s",
  async (name) => expect(await inTurn(validateConfig, name)).toBeUndefined(),
  QUEUE_MS,
);
