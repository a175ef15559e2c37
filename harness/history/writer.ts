import { clockMs, HistoryAppender } from "./appender.js";
import { HISTORY_FORMAT } from "./records.js";

/** Begins a history. It stands apart from the appender so that child processes needn't load the schemas. */
export class HistoryWriter extends HistoryAppender {
  readonly startedAtEpochMs = Date.now();

  constructor(path: string) {
    super({ path, startedAt: clockMs() }, "ax");
    this.record({ type: "start", format: HISTORY_FORMAT });
  }
}
