import type { Tap } from "../runtime/tap/tap.js";
import { condition, type Condition } from "../support/wait.js";
import { describeStep, type ServiceStep } from "./steps.js";

/** The tap lies in wait for a step, and holds its request before the server has any of it. */
export class HeldStep {
  readonly name: string;

  private constructor(
    private readonly tap: Tap,
    private readonly id: number,
    readonly step: ServiceStep,
  ) {
    this.name = describeStep(step);
  }

  static async arm(tap: Tap, step: ServiceStep): Promise<HeldStep> {
    const { gist, nth } = step;
    return new HeldStep(tap, await tap.call("arm", { of: "request", gist, nth, action: "hold" }), step);
  }

  get isCaught(): Condition {
    return condition(`the tap has held its ${this.name}`, async () => (await this.sighting()).caught !== undefined);
  }

  get isDelivered(): Condition {
    return condition(`its ${this.name} has reached the server`, async () => (await this.sighting()).delivery);
  }

  /** `how` completes "the server has answered its request". */
  isAnswered(how: string): Condition {
    return condition(`the server has answered its ${this.name}${how}`, async () => (await this.sighting()).isAnswered);
  }

  /** Lets it go on or, after `loseReply`, closes its connection. */
  release(): Promise<void> {
    return this.tap.call("release", { id: this.id });
  }

  loseReply(): Promise<void> {
    return this.tap.call("loseReply", { id: this.id });
  }

  /** Closes its connection. If it is still held, the server never gets it. */
  cut(): Promise<void> {
    return this.tap.call("cut", { id: this.id });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }

  private sighting() {
    return this.tap.call("sighting", { id: this.id });
  }
}
