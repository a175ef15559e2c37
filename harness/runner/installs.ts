import { abandonInstalls } from "../runtime/install/abandon.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Progress } from "../support/progress.js";
import type { Case } from "./case.js";
import { FOR_EVERY_CASE, needsOf, provideFor } from "./needs.js";

/** A JVM server is hundreds of megabytes, and a client may have to be compiled. */
const effortOf = (definition: Case): number =>
  Number(needsOf(definition).programs.some(({ image }) => image.jars)) + Number("installClient" in definition.cluster);

/** What is installed for the case, in words. Cases with the same are installed together. */
export const installName = ({ cluster, driver }: Case): string =>
  driver ? `${cluster.broker} with ${driver.title}` : cluster.broker;

/** Installs for one broker or driver after another, the quickest first, so that its cases run while the others wait. */
export class Installs {
  private readonly byName = new Map<string, Promise<void>>();
  private readonly ended: Promise<unknown>;
  private isOver = false;

  constructor(cases: readonly Case[], runtime: Runtime, progress: Progress) {
    const names = new Set(cases.toSorted((a, b) => effortOf(a) - effortOf(b)).map(installName));
    let previous = Promise.resolve();
    for (const name of names) {
      const own = cases.filter((definition) => installName(definition) === name);
      previous = previous
        // If that was the cause, this broker would be installed in vain.
        .catch(() => runtime.provide(FOR_EVERY_CASE, progress))
        .then(() => provideFor(own, runtime, progress));
      this.byName.set(name, previous);
    }
    this.ended = Promise.allSettled(this.byName.values()).then(() => (this.isOver = true));
  }

  /** Resolves once some broker's cases can run. If none can, it rejects with the first cause. */
  async first(): Promise<void> {
    const all = [...this.byName.values()];
    await Promise.any(all).catch(() => all[0]);
  }

  /** Rejects with the cause if what the case needs can't be installed. */
  async of(definition: Case): Promise<void> {
    await this.byName.get(installName(definition));
  }

  /** Gives up those that are still under way. */
  async abandon(): Promise<void> {
    if (!this.isOver) await abandonInstalls(this.ended);
  }
}
