import type { Library } from "../library.js";
import { KAFKA_CLIENTS } from "./kafka.js";

export const JAVA_LIBRARIES: Library[] = [KAFKA_CLIENTS];
