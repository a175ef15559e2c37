import type { ServiceSpec } from "../service-spec.js";
import { afterCommit } from "./after-commit.js";
import { beforeWrite } from "./before-write.js";
import { brokerRestart } from "./broker-restart.js";
import { commitReplyLost } from "./commit-reply-lost.js";
import { databaseHeld } from "./database-held.js";
import { givenTwice } from "./given-twice.js";
import { gracefulStop } from "./graceful-stop.js";
import { hotKey } from "./hot-key.js";
import { malformed } from "./malformed.js";
import { paused } from "./paused.js";
import { deadlock, readOnly, serializationFailure } from "./refused.js";
import { twoInstances } from "./two-instances.js";
import { writeFails } from "./write-fails.js";

/** The longest first, since several run at once. */
export const WINDOWS = [
  deadlock,
  serializationFailure,
  readOnly,
  databaseHeld,
  malformed,
  paused,
  hotKey,
  gracefulStop,
  writeFails,
  beforeWrite,
  afterCommit,
  commitReplyLost,
  twoInstances,
  givenTwice,
  brokerRestart,
];

export const windowsFor = ({ request }: Pick<ServiceSpec, "request">) =>
  WINDOWS.filter(({ isForConsumers }) => !(request && isForConsumers));
