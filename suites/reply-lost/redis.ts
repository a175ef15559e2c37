import { defineCases, needing, redis } from "../../harness/index.js";
import { deduplicated, inbox, plainRetry } from "./experiments.js";
import { lateRequest, lateRequestDeduplicated } from "./late-request.js";

const overtaken = { isOvertaken: true };

export default defineCases("reply-lost", needing(redis(), "tap"), [
  { ...plainRetry, setting: "a plain XADD, which ioredis resends", producer: { deduplicate: false } },
  { ...deduplicated, setting: "an XADD guarded by a Lua script", producer: { deduplicate: true } },
  { ...inbox, setting: "a plain XADD; inbox and change in one transaction", producer: { deduplicate: false } },
  { ...lateRequest(overtaken), setting: "a plain XADD, which ioredis resends", producer: { deduplicate: false } },
  {
    ...lateRequestDeduplicated(overtaken),
    setting: "an XADD guarded by a Lua script",
    producer: { deduplicate: true },
  },
]);
