import { javaTermsOf } from "../../clients/libraries/java-terms.js";
import { safestUsage, type Library } from "../../clients/libraries/library.js";
import { DEFAULT_SOURCE, type Setting } from "../../settings/model.js";
import type { Values } from "../../settings/values.js";
import type { Court, SenderSetup } from "../court.js";
import type { KafkaCluster } from "./cluster.js";
import { kafka } from "./plan.js";

/** In the consumer group protocol it is the broker that sets these. */
const QUICK_GROUPS = {
  "group.consumer.min.session.timeout.ms": "4000",
  "group.consumer.session.timeout.ms": "4000",
  "group.consumer.min.heartbeat.interval.ms": "300",
  "group.consumer.heartbeat.interval.ms": "300",
};

/** Gives the library only what differs from its defaults, since some refuse a default that is spelt out. */
function sending(library: Library, values: Values): SenderSetup {
  const javaTerms = javaTermsOf(library);
  const given = values.all("producer");
  const usage =
    given["enable.idempotence"] === "true" ? safestUsage(library, "producer") : library.profiles[0].producer;
  if (!javaTerms) return { usage, settings: given };
  const [settings, lacking] = [{}, [] as Setting[]];
  for (const [key, written] of Object.entries(given)) {
    const setting = values.find("producer", key) as Setting;
    const term = Object.hasOwn(javaTerms, key) ? javaTerms[key] : undefined;
    const value = key === "acks" && written === "-1" ? "all" : written;
    if (value === term?.default) continue;
    const own = term?.as?.(value);
    if (own) Object.assign(settings, own);
    else if (term ?? setting.source !== DEFAULT_SOURCE) lacking.push(setting);
  }
  return { usage, settings, lacking };
}

export const kafkaCourt: Court<KafkaCluster> = {
  single: (partitions) => ({ cluster: kafka({ config: QUICK_GROUPS }), topic: { partitions } }),
  // The follower stays in the ISR while it is cut off, so that it can be elected.
  failover: { cluster: kafka({ nodes: 2, controllers: 1, config: { "replica.lag.time.max.ms": "300000" } }) },
  leaderRole: "leader",
  leaderKeepsCopy: true,
  letsRequestBeOvertaken: true,
  hasTransactions: true,
  sharedPartitions: 4,
  sending,
  prepareGroup: (topic) => topic.rewind(),
};
