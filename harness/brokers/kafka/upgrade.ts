import type { Upgrading } from "../../cluster/cluster.js";
import { condition } from "../../support/wait.js";
import type { KafkaCluster } from "./cluster.js";
import { features, raiseFeature } from "./requests.js";

const METADATA = "metadata.version";

export const kafkaUpgrading: Upgrading<KafkaCluster> = {
  versionOf: ({ cluster }, node) => cluster.versionOf(node),
  /** Until the metadata version is raised, the new nodes go on speaking and storing as the old ones did. */
  async finalize({ cluster: { probe, deployment } }) {
    if (probe.zooKeeper) return;
    const isRaised = async () => {
      const { supported, inUse } = await probe.askAnyBroker(features());
      const newest = supported.get(METADATA);
      if (newest === undefined) throw new Error(`the broker names no ${METADATA}`);
      if (inUse.get(METADATA) === newest) return true;
      await probe.askController(raiseFeature(METADATA, newest));
      return false;
    };
    await deployment.until(condition(`the cluster uses the new release's ${METADATA}`, isRaised));
  },
};
