import { Kafka } from "kafkajs";
import pg from "pg";

const { BROKER_URL, TOPIC, GROUP, DATABASE_URL } = process.env;
const database = new pg.Pool({ connectionString: DATABASE_URL });
const consumer = new Kafka({ brokers: BROKER_URL.split(",") }).consumer({ groupId: GROUP });

const PAY = `
  with fresh as (insert into inbox values ($1) on conflict do nothing returning event_id)
  insert into payments select event_id from fresh`;

await consumer.subscribe({ topic: TOPIC, fromBeginning: true });
await consumer.run({
  eachMessage: async ({ message }) => {
    await database.query(PAY, [JSON.parse(message.value).eventId]);
  },
});
