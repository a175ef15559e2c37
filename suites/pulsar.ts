import damagedFile from "./damaged-file/pulsar.js";
import diskFull from "./disk-full/pulsar.js";
import dualWrite from "./dual-write/pulsar.js";
import keyOrder from "./key-order/pulsar.js";
import nodeFailure from "./node-failure/pulsar.js";
import progress from "./progress/pulsar.js";
import reassign from "./reassign/pulsar.js";
import regionFailover from "./region-failover/pulsar.js";
import replyLost from "./reply-lost/pulsar.js";
import retention from "./retention/pulsar.js";
import transactions from "./transactions/pulsar.js";
import workerCrash from "./worker-crash/pulsar.js";
import zoneLoss from "./zone-loss/pulsar.js";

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
  regionFailover,
  transactions,
].flat();
