import { defineCases, redis, needing } from "../../harness/index.js";
import { dualWrites } from "./experiments.js";

export default defineCases("dual-write", needing(redis(), "tap"), dualWrites);
