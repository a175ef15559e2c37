import type { RunResult } from "../runner/result.js";

/** The commands that have a section in the project's file, and a function. */
export const PROJECT_COMMANDS = ["validate", "verify", "chaos"] as const;
export type ProjectCommand = (typeof PROJECT_COMMANDS)[number];

/** From a function to the process that runs its command. */
export interface CallRequest {
  command: ProjectCommand;
  keys: unknown;
}

/** `summary` is what the terminal would end with. */
export type CallReply = { result: RunResult; folder: string; summary: string } | { error: string };
