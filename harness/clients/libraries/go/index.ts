import type { Library } from "../library.js";
import { FRANZ_GO } from "./franz-go.js";
import { GO_REDIS } from "./go-redis.js";
import { PULSAR_CLIENT_GO } from "./pulsar-client-go.js";
import { SARAMA } from "./sarama.js";

export const GO_LIBRARIES: Library[] = [FRANZ_GO, SARAMA, PULSAR_CLIENT_GO, GO_REDIS];
