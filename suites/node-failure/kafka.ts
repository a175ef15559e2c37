import { defineCases, kill } from "../../harness/index.js";
import { threeBrokers, withOwnDisks } from "../kafka-clusters.js";
import { belowQuorum } from "./below-quorum.js";
import { inBatches } from "./common.js";
import { earlyAck, quorumAck } from "./early-ack.js";
import {
  cleanElection,
  minIsrOne,
  minIsrTwo,
  plannedHandover,
  plannedHandoverAll,
  uncleanElection,
  wholeIsr,
} from "./kafka-isr.js";
import { metadataOutage } from "./metadata-outage.js";
import { powerLoss, powerLossSynced } from "./power-loss.js";
import { replicated } from "./replicated.js";
import { singleCopy } from "./single-copy.js";

export default defineCases("node-failure", threeBrokers, [
  { ...replicated, ...inBatches, setting: "three replicas, min.insync.replicas=2, acks=all" },
  { ...earlyAck, setting: "three replicas, acks=1", producer: { acks: 1 } },
  { ...quorumAck, setting: "three replicas, min.insync.replicas=2, acks=all" },
  { ...singleCopy, setting: "one replica, acks=all", topic: { replicas: 1 } },
  { ...belowQuorum, setting: "three replicas, min.insync.replicas=2, acks=all" },
  { ...wholeIsr, setting: "three replicas, min.insync.replicas=2, acks=all" },
  {
    ...minIsrOne,
    setting: "three replicas, min.insync.replicas=1, acks=all",
    topic: { config: { "min.insync.replicas": "1" } },
  },
  { ...minIsrTwo, setting: "three replicas, min.insync.replicas=2, acks=all" },
  {
    ...uncleanElection,
    setting: "unclean.leader.election.enable=true, min.insync.replicas=2, acks=all",
    topic: { config: { "unclean.leader.election.enable": "true" } },
  },
  { ...cleanElection, setting: "unclean.leader.election.enable=false, min.insync.replicas=2, acks=all" },
  { ...plannedHandover, setting: "a controlled shutdown, acks=1", producer: { acks: 1 } },
  { ...plannedHandoverAll, setting: "a controlled shutdown, acks=all" },
  {
    ...metadataOutage((run) => kill(run.cluster, "controller-1")),
    ...inBatches,
    setting: "the only controller is killed",
  },
  {
    ...powerLoss,
    ...inBatches,
    setting: "three replicas, acks=all, and Kafka's default of no sync",
    cluster: withOwnDisks,
  },
  {
    ...powerLossSynced,
    ...inBatches,
    setting: "three replicas, acks=all, flush.messages=1",
    cluster: withOwnDisks,
    topic: { config: { "flush.messages": "1" } },
  },
]);
