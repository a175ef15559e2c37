// A user's consumer settings: what they risk, and the worker that reproduces them.
import { consumerKilled } from "../../scenarios/consumer-killed.js";
import { newGroup } from "../../scenarios/new-group.js";
import type { Rig } from "../../scenarios/rig.js";
import type { Values } from "../../settings/values.js";
import { when, type FindWeaknesses } from "../../settings/weakness.js";
import type { KafkaCluster } from "./cluster.js";

const REPRODUCED = [
  "auto.offset.reset",
  "enable.auto.commit",
  "commits-in-background",
  "processing",
  "isolation.level",
];

const WITHOUT_RESET =
  "auto.offset.reset=none is not run: the verdict is for a group that has its offsets. Without one, your consumer gets an error, and your code decides where it starts.";

/**
 * Whether an offset can be committed while its event is not yet applied. The Java consumer commits only inside poll(),
 * and only what earlier polls returned, so there it depends on the application's code, which no file shows. librdkafka
 * commits from a thread of its own all that it has handed over.
 */
function commitsEarly(values: Values): boolean | "unknown" {
  const own = (key: string) => values.text("consumer", key);
  if (own("enable.auto.commit") !== "true") return false;
  if (own("commits-in-background") === "true") return true;
  return own("processing") === undefined ? "unknown" : own("processing") === "asynchronous";
}

export const consumerWeaknesses: FindWeaknesses = (values) => {
  const reset = values.text("consumer", "auto.offset.reset") ?? "";
  const isEarly = commitsEarly(values);
  return [
    ...when(
      values.text("consumer", "isolation.level") === "read_uncommitted",
      "transactions",
      ["consumer", "isolation.level", "read_committed"],
      "the consumer is given aborted events too",
      ["killed-in-transactions"],
    ),
    ...when(
      isEarly === true,
      // A zone takes its consumers with it.
      ["no-loss", "zone-loss"],
      ["consumer", "enable.auto.commit", false],
      "the consumer commits an event's offset on a timer, whether or not the event is applied",
      ["consumer-killed"],
    ),
    ...when(
      isEarly === "unknown",
      "no-loss",
      ["consumer", "enable.auto.commit", false],
      "a crash may lose events: give --set processing=synchronous if the Java consumer's events are all applied before its next poll(), and otherwise --set processing=asynchronous",
    ),
    ...when(
      /^(latest|by_duration)/.test(reset),
      "no-loss",
      ["consumer", "auto.offset.reset", "earliest"],
      "a group that has no valid offset skips events that are stored",
      // No test waits until events are older than a duration.
      reset === "latest" ? ["new-group"] : [],
    ),
  ];
};

/** Adds the faults that meet a consumer's settings, where there are any. The rig itself reproduces `isolation.level`. */
export function withConsumer(rig: Rig<KafkaCluster>, values: Values): Rig<KafkaCluster> {
  const own = values.all("consumer");
  const given = REPRODUCED.filter((key) => key in own).map((key) => `${key}=${own[key] ?? ""}`);
  if (given.length === 0) return rig;
  const reset = own["auto.offset.reset"];
  const isEarly = commitsEarly(values);
  const joining = newGroup<KafkaCluster>({ consumer: { offsetReset: reset === "latest" ? reset : "earliest" } });
  const crashing = consumerKilled<KafkaCluster>({
    handling: { inbox: "same-transaction", progressFirst: isEarly === true },
  });
  return {
    ...rig,
    consumer: `a consumer (${given.join(", ")})`,
    scenarios: [
      ...(reset === "latest" || reset === "earliest" ? [joining] : []),
      ...(isEarly === "unknown" ? [] : [crashing]),
      ...rig.scenarios,
    ],
    notes: [
      ...rig.notes,
      "The consumer is brokerproof's own, made to start, commit and read as your settings say. verify tests your code.",
      ...(reset === "none" ? [WITHOUT_RESET] : []),
    ],
  };
}
