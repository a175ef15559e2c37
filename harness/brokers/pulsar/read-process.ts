import { identify } from "../../clients/event.js";
import { connectToHarness } from "../../clients/parent.js";
import { connect, payloadOf, placeOf, startAfter, type PulsarAddress } from "../../clients/pulsar-client/connection.js";
import { comparePositions } from "../../clients/pulsar-client/position.js";
import type { StoredEvent } from "../../cluster/cluster.js";
import { within } from "../../support/wait.js";

export interface ReadRequest {
  address: PulsarAddress;
  /** The message to stop at. Without it the broker is asked, which never answers if its last entry is lost. */
  last?: string;
  compacted: boolean;
  withText?: boolean;
}

export interface ReadAnswer {
  messages: Omit<StoredEvent, "partition">[];
  /** Why it stopped early, if it did. */
  error?: string;
}

const READER_DEADLINE_MS = 30_000;
const MESSAGE_DEADLINE_MS = 10_000;

/** One fresh reader on one partition. Whoever asked checks that it got everything. */
async function read({ address, last, compacted, withText }: ReadRequest): Promise<ReadAnswer> {
  const messages: ReadAnswer["messages"] = [];
  try {
    const client = connect(address);
    const startMessageId = startAfter(address);
    const creating = client.createReader({ topic: address.topic, startMessageId, readCompacted: compacted });
    const reader = await within("the reader is accepted", creating, { withinMs: READER_DEADLINE_MS });
    while (last ? messages.at(-1)?.position !== last : reader.hasNext()) {
      // The binding crashes when its own time-out fires.
      const message = await within("the next message arrives", reader.readNext(), { withinMs: MESSAGE_DEADLINE_MS });
      const { position = "" } = placeOf(address, message.getMessageId());
      if (last && comparePositions(position, last) > 0) break;
      const text = withText && [
        payloadOf(message),
        ...Object.values(message.getProperties()),
        message.getPartitionKey(),
      ];
      messages.push({ ...identify(payloadOf(message)), position, ...(text && { text: text.join("\n") }) });
    }
    return { messages };
  } catch (error) {
    return { messages, error: String(error) };
  }
}

connectToHarness({ offered: { read } });
