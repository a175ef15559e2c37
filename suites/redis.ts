import damagedFile from "./damaged-file/redis.js";
import diskFull from "./disk-full/redis.js";
import dualWrite from "./dual-write/redis.js";
import keyOrder from "./key-order/redis.js";
import nodeFailure from "./node-failure/redis.js";
import regionFailover from "./region-failover/redis.js";
import replyLost from "./reply-lost/redis.js";
import retention from "./retention/redis.js";
import rollingUpgrade from "./rolling-upgrade/redis.js";
import workerCrash from "./worker-crash/redis.js";
import zoneLoss from "./zone-loss/redis.js";

export default [
  replyLost,
  nodeFailure,
  workerCrash,
  dualWrite,
  keyOrder,
  retention,
  diskFull,
  damagedFile,
  zoneLoss,
  rollingUpgrade,
  regionFailover,
].flat();
