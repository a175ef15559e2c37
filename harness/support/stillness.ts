/** Times how long something that is looked at again and again has stayed the same. */
export class Stillness {
  private last: { state: string | number; since: number } | undefined;

  /** Exactly 0 at the first look, and whenever it has changed. */
  msAt(state: string | number): number {
    const now = performance.now();
    if (this.last?.state !== state) this.last = { state, since: now };
    return now - this.last.since;
  }
}
