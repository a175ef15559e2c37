// A client library as the producer of `validate` and `chaos`.
import type { Publisher } from "../app/publisher/publisher.js";
import { librariesNamed } from "../clients/libraries/index.js";
import { safestUsage, type Library, type Usage } from "../clients/libraries/library.js";
import { driverOf, libraryClient, usageInWords } from "../clients/libraries/open.js";
import type { Topic } from "../cluster/cluster.js";
import type { Run } from "../runner/run.js";
import type { Rig } from "../scenarios/rig.js";
import { inTransactions, pooled } from "../scenarios/sender.js";
import type { Values } from "../settings/values.js";
import type { SenderRole, SenderSetup } from "./court.js";
import { brokerNamed } from "./index.js";

export interface LibrarySender {
  driver: ReturnType<Library["driver"]>;
  inWords: string;
  start: (run: Run, topic?: Topic) => Promise<Publisher>;
}

function senderOf(library: Library, role: SenderRole, { settings = {}, replicas }: SenderSetup): LibrarySender {
  const driver = driverOf(library);
  let started = 0;
  return {
    driver,
    inWords: usageInWords(library, library.version, settings),
    async start(run, topic = run.topic) {
      const { sentinel, ...endpoint } = topic.endpoint();
      const waited = sentinel && { ...sentinel, replicas: replicas ?? sentinel.replicas };
      // Pulsar takes one producer of each name, while a transactional id must pass to its successor.
      const name = `${endpoint.label}-${role === "producer" ? ++started : role}`;
      const options = { ...endpoint, sentinel: waited, role, settings, name };
      return run.startPublisher({ client: await libraryClient(driver, options) });
    },
  };
}

/** Set up as a config says, or else at its safest. */
export function librarySender(broker: string, name: string, values?: Values): LibrarySender {
  const [library] = librariesNamed(name, broker);
  const safest = safestUsage(library, "producer") as Usage;
  return senderOf(
    library,
    "producer",
    values ? brokerNamed(broker).court.sending(library, values, "producer") : safest,
  );
}

/** The rig with this library in place of its own producer. */
export function sendingWith(rig: Rig, broker: string, name: string, values: Values): Rig {
  const [library] = librariesNamed(name, broker);
  const { driver, inWords, start } = librarySender(broker, name, values);
  const transactor =
    safestUsage(library, "transactions") &&
    senderOf(library, "transactions", brokerNamed(broker).court.sending(library, values, "transactions"));
  const lacking = transactor ? {} : { transactions: `${library.packageName} has no transactions` };
  return {
    ...rig,
    driver,
    startSender: pooled((run) => start(run), values.producers),
    client: inWords,
    scenarios: rig.scenarios.flatMap((scenario) => {
      if (!scenario.threatens.includes("transactions")) return scenario;
      return transactor ? { ...scenario, startSender: inTransactions((run) => transactor.start(run)) } : [];
    }),
    untestable: { ...lacking, ...rig.untestable },
  };
}
