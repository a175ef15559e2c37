import * as kafka from "@platformatic/kafka";
import type { Reader } from "@platformatic/kafka";

/** By name: the highest level that the broker's release has, and the level that the cluster uses. */
export type Features = Record<"supported" | "inUse", Map<string, number>>;

/** The library's parser stops before the tagged fields, which hold the features. */
function readFeatures(_correlationId: number, _key: number, _version: number, answer: Reader): Features {
  const [ERROR, API_RANGE, THROTTLE, LEVEL] = [2, 6, 4, 2];
  const [SUPPORTED, FINALIZED] = [0, 2];
  const features: Features = { supported: new Map(), inUse: new Map() };
  answer.skip(ERROR).readArray(() => answer.skip(API_RANGE));
  for (let left = answer.skip(THROTTLE).readUnsignedVarInt(); left > 0; left--) {
    const [tag, size] = [answer.readUnsignedVarInt(), answer.readUnsignedVarInt()];
    const end = answer.position + size;
    if (tag === SUPPORTED)
      features.supported = answer.readMap(() => [answer.readString(), answer.skip(LEVEL).readInt16()]);
    if (tag === FINALIZED) {
      answer.readArray(() => {
        features.inUse.set(answer.readString(), answer.readInt16());
        answer.skip(LEVEL);
      });
    }
    answer.position = end;
  }
  return features;
}

const { api: own, createRequest } = kafka.apiVersionsV3;

/** @internal ApiVersions, read for its features. */
export const featureLevels = {
  api: kafka.createAPI<[string, string], Features>(own.key, own.version, createRequest, readFeatures, true, false),
};
