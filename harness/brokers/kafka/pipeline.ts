import { LARGEST_TRANSACTION, TRANSACTION_TIMEOUT_MS } from "../../app/pipeline/relay.js";
import { needing } from "../../cluster/cluster.js";
import type { PipelineProfile } from "../pipeline-profile.js";
import type { KafkaCluster } from "./cluster.js";
import { kafkaJavaStage } from "./java-client.js";

/** A request that is lost is sent again within its transaction's time. */
const RETRIES_SOON = { "request.timeout.ms": "3000" };

export const kafkaPipeline: PipelineProfile<KafkaCluster> = {
  fit: ({ cluster, topic }, values) => ({
    cluster: needing(cluster, "java-sources"),
    topic: { ...topic, readUncommitted: values?.text("consumer", "isolation.level") === "read_uncommitted" },
  }),
  stage: (output, input) =>
    kafkaJavaStage(output, input, {
      producer: {
        ...RETRIES_SOON,
        "transactional.id": `${output.name}-stage`,
        "transaction.timeout.ms": String(TRANSACTION_TIMEOUT_MS),
      },
      consumer: {
        ...RETRIES_SOON,
        // A successor takes over at once, with no wait for a dead member's session to end.
        "group.instance.id": "stage",
        "isolation.level": "read_committed",
        "enable.auto.commit": "false",
        "auto.offset.reset": "earliest",
        "max.poll.records": String(LARGEST_TRANSACTION),
      },
    }),
  keepsOrder: true,
};
