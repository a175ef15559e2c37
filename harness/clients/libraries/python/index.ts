import type { Library } from "../library.js";
import { LIBRDKAFKA } from "./librdkafka.js";

export const PYTHON_LIBRARIES: Library[] = [LIBRDKAFKA];
