// A driver for ioredis, to start your own from: brokerproof clients --broker redis --driver "node redis-driver.js"
import { createInterface } from "node:readline";
import { Redis } from "ioredis";

let options, redis;
let inHand = Promise.resolve();
let letGo;
let isClosing = false;

const addressOf = (server) => ({ host: server.split(":")[0], port: Number(server.split(":")[1]) });
const stream = () => `${options.topic}/0`;
const place = (position) => ({ partition: `${options.label}/0`, position });

async function open(params) {
  options = params.options;
  const { servers, sentinel, timeoutMs, role } = options;
  const where = sentinel
    ? {
        name: sentinel.primary,
        sentinels: servers.map(addressOf),
        natMap: (announced) => addressOf(sentinel.addresses[announced] ?? announced),
      }
    : addressOf(servers[0]);
  // A command that was sent again could be stored twice.
  const once = { maxRetriesPerRequest: 0, autoResendUnfulfilledCommands: false };
  redis = new Redis({ ...where, ...once, commandTimeout: role === "producer" ? (timeoutMs ?? 10_000) : undefined });
  redis.on("error", (error) => console.error(error.message));
  await redis.ping();
}

async function sendOne({ payload }) {
  const replicas = options.sentinel?.replicas ?? 0;
  try {
    const [id, copies] = await Promise.all([redis.xadd(stream(), "*", "data", payload), redis.wait(replicas, 1000)]);
    if (copies < replicas) throw new Error(`only ${copies} replicas have it`);
    return { place: place(id) };
  } catch (error) {
    return { error: error.message, certain: false };
  }
}

/** What another consumer has left pending for a second comes before anything new. */
async function nextEntry() {
  const { group, name } = options;
  const [, [claimed]] = await redis.xautoclaim(stream(), group, name, 1000, "0", "COUNT", 1);
  const read = () => redis.xreadgroup("GROUP", group, name, "COUNT", 1, "BLOCK", 200, "STREAMS", stream(), ">");
  return claimed ?? (await read())?.[0][1][0];
}

const ids = new Map();

async function receive() {
  await inHand;
  while (!isClosing) {
    inHand = new Promise((resolve) => (letGo = resolve));
    const [id, fields] = (await nextEntry()) ?? [];
    if (id) return [{ receipt: ids.set(ids.size + 1, id).size, payload: fields[1], ...place(id) }];
    letGo();
  }
  return new Promise(() => undefined);
}

const methods = {
  open,
  ping: () => null,
  send: ({ messages }) => Promise.all(messages.map(sendOne)),
  receive,
  acknowledge: ({ receipts }) => redis.xack(stream(), options.group, ids.get(receipts[0])).then(() => true),
  release: () => letGo(),
  async close() {
    isClosing = true;
    await inHand;
    redis.disconnect();
  },
};

const answer = (id, fields) => console.log(JSON.stringify({ jsonrpc: "2.0", id, ...fields }));

createInterface(process.stdin)
  .on("line", async (line) => {
    if (line === "") return;
    const { id, method, params } = JSON.parse(line);
    try {
      answer(id, { result: (await methods[method](params)) ?? null });
    } catch (error) {
      answer(id, { error: { code: 0, message: error.message } });
    }
  })
  .on("close", () => process.exit());
