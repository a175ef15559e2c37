import type { Library } from "../library.js";
import { KAFKA_CLIENTS } from "./kafka.js";
import { PULSAR_JAVA_CLIENT } from "./pulsar.js";

export const JAVA_LIBRARIES: Library[] = [KAFKA_CLIENTS, PULSAR_JAVA_CLIENT];
