import type { Library } from "../library.js";

export const NODE_LIBRARIES: Library[] = [];
