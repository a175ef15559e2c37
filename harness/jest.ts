import { afterAll, beforeAll, test } from "@jest/globals";
import type { Case } from "./runner/case.js";
import { declareCases, type TestOptions } from "./test-runners/declare.js";

export type { TestOptions };

/**
 * Declares one Jest test for each case, named by its id. In an ES module, await it at the top of a test file.
 * A test passes only if its case does. The cases share clusters and one run folder.
 */
export const testCases = (cases: readonly Case[], options: TestOptions = {}): Promise<void> =>
  declareCases({ afterAll, beforeAll, test }, cases, options);
