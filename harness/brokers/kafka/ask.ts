import { Kafka, logLevel } from "kafkajs";
import { LOOPBACK } from "../../runtime/topology.js";
import { internal, type Exchange } from "./wire.js";

interface Connection {
  connect(): Promise<unknown>;
  send<Answer>(exchange: Exchange<Answer>): Promise<Answer>;
  disconnect(): Promise<unknown>;
  isConnected(): boolean;
  requestQueue: { scheduleCheckPendingRequests(): void };
}

const Connection = internal("network/connection") as new (options: object) => Connection;
const socketFactory = (internal("network/socketFactory") as () => unknown)();
const logger = new Kafka({ brokers: [], logLevel: logLevel.NOTHING }).logger();

const ANSWER_DEADLINE_MS = 10_000;
/** Outlasts the pause between two polls, and is too short for a node to be started again. */
const KEPT_IDLE_MS = 400;

/** By port, each with the timer that closes it. */
const idle = new Map<number, Map<Connection, NodeJS.Timeout>>();

async function takeConnection(port: number): Promise<Connection> {
  for (const [connection, closing] of idle.get(port) ?? []) {
    idle.get(port)?.delete(connection);
    clearTimeout(closing);
    if (connection.isConnected()) return connection;
  }
  const timeouts = { connectionTimeout: ANSWER_DEADLINE_MS, requestTimeout: ANSWER_DEADLINE_MS };
  const connection = new Connection({ host: LOOPBACK, port, clientId: "probe", logger, socketFactory, ...timeouts });
  // Nothing ever queues here, and kafkajs would look every millisecond.
  connection.requestQueue.scheduleCheckPendingRequests = () => undefined;
  await connection.connect();
  return connection;
}

function keepIdle(port: number, connection: Connection): void {
  const kept = idle.get(port) ?? new Map<Connection, NodeJS.Timeout>();
  const close = (): void => {
    kept.delete(connection);
    void connection.disconnect();
  };
  idle.set(port, kept.set(connection, setTimeout(close, KEPT_IDLE_MS)));
}

/** Each question has a connection to itself, so none waits behind another. */
export async function ask<Answer>(port: number, exchange: Exchange<Answer>): Promise<Answer> {
  const connection = await takeConnection(port);
  try {
    const answer = await connection.send(exchange);
    keepIdle(port, connection);
    return answer;
  } catch (error) {
    await connection.disconnect();
    throw error;
  }
}
