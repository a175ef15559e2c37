import type { Library } from "../library.js";

export const PYTHON_LIBRARIES: Library[] = [];
