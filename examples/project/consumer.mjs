// Any error ends the process, and what it had not acknowledged is claimed again later.
import { Redis } from "ioredis";
import pg from "pg";

const { BROKER_URL, TOPIC, GROUP, DATABASE_URL } = process.env;
const redis = new Redis(BROKER_URL);
const database = new pg.Pool({ connectionString: DATABASE_URL });
const me = `payments-${process.pid}`;

// One statement, so the inbox and the payment commit together.
const PAY_ONCE = `
  with fresh as (insert into inbox values ($1) on conflict do nothing returning event_id)
  insert into payments select event_id from fresh`;

async function nextEntries() {
  const [, abandoned] = await redis.xautoclaim(TOPIC, GROUP, me, 60_000, "0");
  if (abandoned.length > 0) return abandoned;
  return (await redis.xreadgroup("GROUP", GROUP, me, "BLOCK", 500, "STREAMS", TOPIC, ">"))?.[0][1] ?? [];
}

for (;;) {
  for (const [id, [, data]] of await nextEntries()) {
    await database.query(PAY_ONCE, [JSON.parse(data).eventId]);
    await redis.xack(TOPIC, GROUP, id);
  }
}
