import { setTimeout as delay } from "node:timers/promises";
import { LARGEST_TRANSACTION } from "../app/pipeline/relay.js";
import type { LoadOptions, LoadRoom } from "../app/publisher/load.js";
import type { Publisher } from "../app/publisher/publisher.js";
import { CHAOS_WORKERS } from "../brokers/chaos-profile.js";
import { brokerNamed } from "../brokers/index.js";
import type { LibrarySender } from "../brokers/library-sender.js";
import { mostLanded } from "../checks/schedule-log.js";
import type { Topic } from "../cluster/cluster.js";
import { needsTap } from "../faults/catalogue.js";
import { RECOVERY_DEADLINE_MS } from "../runner/recovery.js";
import type { Run } from "../runner/run.js";
import { silently, type Progress } from "../support/progress.js";
import { within } from "../support/wait.js";
import { LossWatch } from "./loss-watch.js";
import { Pipeline, type PipelinePlan } from "./pipeline.js";
import { episodesOf, mostEventsOf, nameOf, rateThatFits, RATES, startOf, type Schedule } from "./schedule.js";
import { Turn, type NumberedFault } from "./turn.js";

/** A slow injection, such as a shutdown that waits for a cut link, holds the rest of its episode up this long. */
const INJECTION_WAIT_MS = 10_000;
const PUBLISHERS = 3;
/** The workers may fall this far behind, so that the load goes on through their faults. */
const MOST_AHEAD_S = 20;
const MOST_AHEAD = 20_000;
/** A stage takes its transactions one by one. On a slow machine a longer backlog would outlast the recovery's time. */
const MOST_AHEAD_OF_STAGE = 4 * LARGEST_TRANSACTION;

export interface PlayOptions {
  progress?: Progress;
  /** Where slow recoveries have put it behind, it starts no episode after its duration, once enough faults have landed. */
  endsOnTime?: boolean;
  isEphemeral?: boolean;
  pipeline?: PipelinePlan;
  sender?: LibrarySender;
  room?: LoadRoom;
}

/** A schedule that asks for more events than a seed or its config holds gets a lower rate. */
export function loadOptionsFor(
  schedule: Pick<Schedule, "eventsPerSecond" | "durationMs" | "load">,
  room: LoadRoom = {},
) {
  const mostEvents = Math.min(mostEventsOf(schedule.load), room.mostEvents ?? Infinity);
  const eventsPerSecond = Math.min(
    schedule.eventsPerSecond,
    Math.max(RATES.least, rateThatFits(schedule.durationMs, mostEvents)),
  );
  return {
    eventsPerSecond,
    // Enough to reach every partition, and few enough for each to be heard from soon after a fault.
    keys: eventsPerSecond < 200 ? 16 : 64,
    largestBatch: 256,
    mostAhead: Math.min(
      MOST_AHEAD_S * eventsPerSecond,
      schedule.load === "transactions" ? MOST_AHEAD_OF_STAGE : MOST_AHEAD,
    ),
    mostEvents,
    mostPadding: room.mostPadding,
  } satisfies LoadOptions;
}

/** The workers, and the publishers that it returns. */
export async function startChaosApplication(run: Run, input?: Topic, sender?: LibrarySender): Promise<Publisher[]> {
  const [publishers] = await Promise.all([
    Promise.all(
      Array.from({ length: PUBLISHERS }, () => sender?.start(run, input) ?? run.startPublisher({ topic: input })),
    ),
    ...Array.from({ length: CHAOS_WORKERS }, () => run.startWorker()),
  ]);
  await run.until(run.groupHas(CHAOS_WORKERS));
  return publishers;
}

/** The story of every chaos run. */
export async function play(run: Run, schedule: Schedule, options: PlayOptions): Promise<void> {
  const { progress = silently, endsOnTime, isEphemeral, sender } = options;
  if (needsTap(schedule.faults.map(({ kind }) => kind))) await run.startTap();
  const pipeline = options.pipeline && (await Pipeline.start(run, options.pipeline));
  const loadOptions = loadOptionsFor(schedule, options.room);
  const load = run.startLoad(await startChaosApplication(run, pipeline?.input, sender), {
    ...loadOptions,
    // A library may store an event behind one that failed. Sending that one again would then be what broke the order.
    ...(sender && { largestBatch: 1 }),
  });
  await load.untilMoreAcked(5);
  await pipeline?.relay.untilControlled();
  run.record({ type: "schedule", faults: schedule.faults.length, eventsPerSecond: loadOptions.eventsPerSecond });
  const startedAt = performance.now();
  const reach = (atMs: number) => letPass(run, startedAt + atMs - performance.now());

  const watch = new LossWatch(run, load, brokerNamed(schedule.broker).chaos, pipeline?.input);
  const episodes = episodesOf(schedule.faults.map((fault, at) => ({ ...fault, number: at + 1 })));
  let landed = 0;
  for (const [at, episode] of episodes.entries()) {
    const isLate = performance.now() - startedAt > schedule.durationMs;
    if (endsOnTime && isLate && mostLanded(landed, schedule.faults.length)) break;
    if (!(await reach(startOf(episode)))) break;
    const title = `Episode ${at + 1} of ${episodes.length}: ${episode.map(nameOf).join(", ")}`;
    const turns = await progress(title, () => playEpisode(run, watch, episode, isEphemeral));
    if (watch.hasSeenLoss) return watch.finishEarly(pipeline?.ending);
    landed += turns.filter(({ hasLanded }) => hasLanded).length;
  }
  await reach(schedule.durationMs);
  await load.stop();
  const deadline = { withinMs: schedule.recoveryMs ?? RECOVERY_DEADLINE_MS };
  await (pipeline ? run.untilIdle(pipeline.drained(), deadline) : run.drain(run.topic, deadline));
  await run.finish(pipeline?.ending);
}

/** Gives false if the user has interrupted the run. */
async function letPass({ signal, interrupted }: Run, ms: number): Promise<boolean> {
  await delay(Math.max(0, ms), undefined, { signal: AbortSignal.any([signal, interrupted]) }).catch(() => undefined);
  signal.throwIfAborted();
  return !interrupted.aborted;
}

/** Keeps the schedule's order and the gaps between its steps, however long each injection takes. */
async function playEpisode(
  run: Run,
  watch: LossWatch,
  episode: readonly NumberedFault[],
  isEphemeral?: boolean,
): Promise<Turn[]> {
  // Roles are looked up while the cluster is whole, so all of an episode's faults mean the same nodes by them.
  const holders = new Map<string, string | undefined>();
  for (const role of new Set([run.roles.writer, ...episode.map((fault) => fault.role)]))
    holders.set(role, await run.holderOf(role));
  const shared = { holders, isEphemeral, load: watch.load, occupied: new Set<string>() };
  const steps = [
    ...episode.map((fault) => ({ fault, atMs: fault.atMs })),
    ...episode.map((fault) => ({ fault, atMs: fault.atMs + fault.forMs })),
  ].sort((a, b) => a.atMs - b.atMs);
  const turns = new Map<NumberedFault, Turn>();
  let nowMs = startOf(episode);
  for (const { fault, atMs } of steps) {
    if (!(await letPass(run, atMs - nowMs))) break;
    nowMs = atMs;
    const due = turns.get(fault);
    if (due) {
      // A node may serve only once another fault is healed too. `recover` waits for it, and sees any error.
      due.heal().catch(() => undefined);
      continue;
    }
    const turn = new Turn(fault, run, shared);
    turns.set(fault, turn);
    await within("it is injected", turn.injected, { withinMs: INJECTION_WAIT_MS }).catch(() => undefined);
  }
  const healing = Promise.all([...turns.values()].map((turn) => turn.heal()));
  await run.recover({ healing, load: watch.load, givesUpOnLoad: () => watch.look() });
  await watch.lookClosely();
  return [...turns.values()];
}
