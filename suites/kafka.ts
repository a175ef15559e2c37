import damagedFile from "./damaged-file/kafka.js";
import diskFull from "./disk-full/kafka.js";
import dualWrite from "./dual-write/kafka.js";
import keyOrder from "./key-order/kafka.js";
import nodeFailure from "./node-failure/kafka.js";
import progress from "./progress/kafka.js";
import reassign from "./reassign/kafka.js";
import regionFailover from "./region-failover/kafka.js";
import replyLost from "./reply-lost/kafka.js";
import retention from "./retention/kafka.js";
import rollingUpgrade from "./rolling-upgrade/kafka.js";
import transactions from "./transactions/kafka.js";
import workerCrash from "./worker-crash/kafka.js";
import zoneLoss from "./zone-loss/kafka.js";

export default [
  replyLost,
  nodeFailure,
  workerCrash,
  dualWrite,
  progress,
  keyOrder,
  retention,
  diskFull,
  damagedFile,
  zoneLoss,
  reassign,
  rollingUpgrade,
  regionFailover,
  transactions,
].flat();
