import { conflictsOf } from "../../settings/conflicts.js";
import { LAYOUT, positive, takes, trueOrFalse } from "../../settings/kinds.js";
import { PROMISES } from "../../settings/promises.js";
import type { ConfigRules } from "../../settings/rules.js";
import {
  ANY_VALUE,
  EMPTIED_BY_REBOOT,
  IN_REMOTE_STORE,
  IN_TEMPORARY_FOLDER,
  SWITCHED_ON,
} from "../../settings/untested.js";
import { PULSAR_VERSION } from "./program.js";
import { pulsarLimits } from "./retention.js";
import { PULSAR_BOOKIE, PULSAR_BROKER } from "./settings.js";
import { pulsarWeaknesses } from "./weaknesses.js";
import { doubtRacks, pulsarZoning } from "./zones.js";

export const pulsarRules: ConfigRules = {
  behaviours: {
    layout: {
      ...LAYOUT,
      brokers: takes(positive),
      "metadata-nodes": takes(positive),
      "metadata-sync": takes(trueOrFalse),
      "rack-aware": takes(trueOrFalse),
    },
    broker: PULSAR_BROKER,
    bookie: PULSAR_BOOKIE,
  },
  judged: {
    bookkeeperClientEnforceMinNumRacksPerWriteQuorum: takes(trueOrFalse),
    bookkeeperClientRackawarePolicyEnabled: takes(trueOrFalse),
    bookkeeperClientMinNumRacksPerWriteQuorum: takes(positive),
  },
  openEnded:
    /^(bookkeeper|brokerClient|dbStorage)_|^(s3|gcs)?managedLedgerOffload|^(fileSystem|token|openID|athenz|basicAuth)/i,
  counts: { nodes: "bookies", brokers: "brokers", "metadata-nodes": "metadata nodes" },
  releases: { known: [PULSAR_VERSION], oldest: "4.0" },
  untested: [
    [/^(journal|ledger)Director(y|ies)$/, IN_TEMPORARY_FOLDER, ["power-loss"], EMPTIED_BY_REBOOT],
    [/^enablePersistentTopics$/, /^(?!true$)/i, PROMISES, "topics are not stored at all"],
    [/^forceReadOnlyBookie$/, SWITCHED_ON, PROMISES, "the bookies take no writes"],
    [/^metadataStoreUrl$/, /^(memory|rocksdb):/, ["no-loss", "available", "power-loss"], "one broker has the metadata"],
    [/^managedLedgerStorageClassName$/, /^(?!.*\.ManagedLedgerClientFactory$)/, PROMISES, "it replaces the storage"],
    [/^entryFilterNames$/, ANY_VALUE, ["no-loss"], "a filter may withhold events from a consumer"],
    [/^managedLedgerOffloadDriver$/, ANY_VALUE, ["retention"], IN_REMOTE_STORE],
    [/^brokerDeleteInactiveTopicsMode$/, /caught_up/, ["retention"], "an idle topic goes with its subscriptions"],
    [/^bookkeeper_(?!tls)/, ANY_VALUE, ["no-loss", "available"], "it changes how a broker writes to its bookies"],
    [
      /^bookkeeperClient(EnforceMinNumRacks|Regionaware)\w+$/,
      SWITCHED_ON,
      ["available"],
      "it limits the choice of bookies",
    ],
    [/^bookkeeperClientIsolationGroups$/, ANY_VALUE, ["available", "zone-loss"], "it limits the choice of bookies"],
    [/^bookkeeperClientRackawarePolicyEnabled$/, /^(?!true$)/i, ["zone-loss"], "the bookies' racks are ignored"],
    [/^bookkeeperClientMinNumRacksPerWriteQuorum$/, /^[01]$/, ["zone-loss"], "one rack may take a whole write"],
    [/^zooKeeperSessionTimeoutMillis$/, /^[1-9]/, ["available"], "it sets how soon a dead broker is noticed"],
    [/^loadManagerClassName$/, /^(?!.*\.ModularLoadManagerImpl$)/, ["available"], "it decides how topics move"],
  ],
  derive: doubtRacks,
  check(config) {
    const { get, atMost, nodes } = conflictsOf(config);
    const [ensemble, write, ack] = ["EnsembleSize", "WriteQuorum", "AckQuorum"].map((name) =>
      get("broker", `managedLedgerDefault${name}`),
    );
    atMost(write, ensemble, "quorums must keep E ≥ Qw ≥ Qa");
    atMost(ack, write, "quorums must keep E ≥ Qw ≥ Qa");
    atMost(ensemble, nodes, "there are too few bookies to open a ledger");
  },
  checkTransactions(config) {
    const { get, add } = conflictsOf(config);
    const coordinator = get("broker", "transactionCoordinatorEnabled");
    if (coordinator?.value === "false") add("transactions need transactionCoordinatorEnabled=true", coordinator);
  },
  weaknesses: pulsarWeaknesses,
  zoning: pulsarZoning,
  limits: pulsarLimits,
};
