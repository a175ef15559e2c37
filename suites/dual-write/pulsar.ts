import { defineCases, needing } from "../../harness/index.js";
import { small } from "../pulsar-clusters.js";
import { dualWrites } from "./experiments.js";

export default defineCases("dual-write", needing(small, "tap"), dualWrites);
