import { defineCases, kafka, needing } from "../../harness/index.js";
import { dualWrites } from "./experiments.js";

export default defineCases("dual-write", needing(kafka(), "tap"), dualWrites);
