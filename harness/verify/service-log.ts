import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { counted } from "../support/words.js";

const MIB = 2 ** 20;
export const LOG_LIMIT_BYTES = 4 * MIB;
const KEPT_AT_EACH_END = MIB;
/** Once the log is full. Faster output would take the harness's time from the faults. */
const MOST_BYTES_A_MS = (2 * MIB) / 1000;

/** A log that loses its middle when it is full: how the service started and how it ended are what explain a verdict. */
export class ServiceLog {
  private size = 0;
  private written = 0;

  constructor(readonly path: string) {}

  /** In words, if it has been given more than it keeps. */
  get flood(): string | undefined {
    if (this.written <= LOG_LIMIT_BYTES) return undefined;
    return `floods its log with ${counted(Math.floor(this.written / MIB))} MiB, so its output was slowed and the middle left out`;
  }

  /** How long the writer should wait after these bytes. */
  pauseAfter(bytes: Buffer): number {
    return this.written > LOG_LIMIT_BYTES ? bytes.length / MOST_BYTES_A_MS : 0;
  }

  append(bytes: Buffer): void {
    this.size += bytes.length;
    this.written += bytes.length;
    if (this.size <= LOG_LIMIT_BYTES) {
      appendFileSync(this.path, bytes);
      return;
    }
    const whole = Buffer.concat([readFileSync(this.path), bytes]);
    const gap = `\n[brokerproof] ${counted(this.written - 2 * KEPT_AT_EACH_END, "byte")} left out\n`;
    const kept = Buffer.concat([
      whole.subarray(0, KEPT_AT_EACH_END),
      Buffer.from(gap),
      whole.subarray(-KEPT_AT_EACH_END),
    ]);
    writeFileSync(this.path, kept);
    this.size = kept.length;
  }
}
