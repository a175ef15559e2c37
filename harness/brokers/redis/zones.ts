import type { Values } from "../../settings/values.js";
import { Zoning } from "../../settings/zoning.js";

/** Every server has a copy, and `WAIT` counts replicas wherever they are. */
export const redisZoning = (values: Values): Zoning =>
  new Zoning(values, {
    copies: values.nodes,
    acknowledgedBy: values.number("producer", "wait") + 1,
    toAcknowledgeBy: (more) => ["producer", "wait", more - 1],
    metadata: {
      what: "Sentinels",
      key: "metadata-zones",
      count: values.number("layout", "sentinels", 0),
      quorum: values.number("sentinel", "quorum", 2),
    },
  });
