import type { Library } from "../library.js";

export const GO_LIBRARIES: Library[] = [];
