/** What a job needs of its lane: a cluster, which is costly to start. */
export interface Fitting {
  key: string;
  nodes: number;
}

/** With fewer jobs left on a key, the lane that is on it ends them before a second cluster would be up. */
const WORTH_A_CLUSTER = 6;

/**
 * Runs jobs on a few lanes at once. A lane keeps to jobs with the key of its last one, since changing keys means
 * starting another cluster; when those run out it takes a key that no other lane is on.
 */
export class Lanes<Lane> {
  private readonly waiting: (Fitting & { run(lane: Lane): Promise<void> })[] = [];
  private readonly busy = new Map<Lane, string>();
  private readonly lastKey = new Map<Lane, string>();

  constructor(private readonly lanes: readonly Lane[]) {}

  run<T>(fitting: Fitting, job: (lane: Lane) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ ...fitting, run: (lane) => job(lane).then(resolve, reject) });
      // Lets jobs that are queued together be seen together.
      setImmediate(() => this.dispatch());
    });
  }

  private dispatch(): void {
    // Large clusters wait longest for their timers, which is best done while there is other work for the processor.
    if (this.lanes.length > 1) this.waiting.sort((a, b) => b.nodes - a.nodes);
    for (const lane of this.lanes.filter((candidate) => !this.busy.has(candidate))) {
      const job = this.nextFor(lane);
      if (!job) continue;
      this.waiting.splice(this.waiting.indexOf(job), 1);
      this.busy.set(lane, job.key);
      this.lastKey.set(lane, job.key);
      void job.run(lane).then(() => {
        this.busy.delete(lane);
        this.dispatch();
      });
    }
  }

  private nextFor(lane: Lane) {
    const taken = new Set(this.busy.values());
    const jobsOn = (key: string) => this.waiting.filter((other) => other.key === key).length;
    return (
      this.waiting.find(({ key }) => key === this.lastKey.get(lane)) ??
      this.waiting.find(({ key }) => !taken.has(key)) ??
      this.waiting.findLast(({ key }) => jobsOn(key) >= WORTH_A_CLUSTER)
    );
  }
}
