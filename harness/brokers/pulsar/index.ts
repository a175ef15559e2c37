import { PULSAR_CLIENT } from "../../clients/pulsar-client/install.js";
import type { Broker } from "../broker.js";
import { pulsarProfile } from "./chaos.js";
import type { PulsarCluster } from "./cluster.js";
import { pulsarCourt } from "./court.js";
import { livePulsar } from "./live/index.js";
import { PULSAR } from "./program.js";
import { pulsarRig } from "./rig.js";
import { pulsarRoles } from "./roles.js";
import { pulsarRules } from "./rules.js";
import { pulsarTarget } from "./verify.js";

export const pulsarBroker: Broker<PulsarCluster> = {
  name: "pulsar",
  title: "Pulsar",
  program: PULSAR,
  nativeClient: PULSAR_CLIENT,
  roles: pulsarRoles,
  rules: pulsarRules,
  live: livePulsar,
  rig: pulsarRig,
  chaos: pulsarProfile,
  verify: pulsarTarget,
  court: pulsarCourt,
};
