import type { Library } from "../library.js";
import { KAFKAJS } from "./kafkajs.js";

export const NODE_LIBRARIES: Library[] = [KAFKAJS];
