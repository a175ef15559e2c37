import jest = require("@jest/globals");
import outside = require("./outside.js");
import type { Case } from "../runner/case.js";
import type * as Declare from "../test-runners/declare.js";

const { declareCasesAtOnce } = outside.requireOutside("test-runners/declare") as typeof Declare;

export = {
  testCases(cases: readonly Case[], options: Declare.TestOptions = {}): Promise<void> {
    declareCasesAtOnce(jest, cases, options, process.env);
    return Promise.resolve();
  },
};
