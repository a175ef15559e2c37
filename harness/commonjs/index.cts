import calls = require("../project/calls.js");
import outside = require("./outside.js");

// The functions stay in the caller's sandbox, to see the variables that a test has set.
export = { ...(outside.requireOutside("index") as object), ...calls };
