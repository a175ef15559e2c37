import type { Library } from "../library.js";
import { AIOKAFKA } from "./aiokafka.js";
import { KAFKA_PYTHON } from "./kafka-python.js";
import { LIBRDKAFKA } from "./librdkafka.js";
import { REDIS_PY } from "./redis-py.js";

export const PYTHON_LIBRARIES: Library[] = [LIBRDKAFKA, AIOKAFKA, KAFKA_PYTHON, REDIS_PY];
