import type { Library } from "../library.js";

export const JAVA_LIBRARIES: Library[] = [];
