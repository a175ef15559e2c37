import { DOCKER } from "./docker.js";
import { PODMAN } from "./podman.js";

export const SEALED_ENGINES = [DOCKER, PODMAN];
