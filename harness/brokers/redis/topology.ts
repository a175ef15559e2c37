import { PRIMARY_NAME, type Server } from "../../clients/ioredis/connection.js";
import {
  CLIENT,
  LOOPBACK,
  programsOn,
  zonesOf,
  type LinkSpec,
  type NextPort,
  type NodeSpec,
  type Topology,
  type UpgradePath,
} from "../../runtime/topology.js";
import { builtModule } from "../../support/package.js";
import { REDIS, VALKEY } from "./program.js";

export interface RedisSettings {
  /** Every server and Sentinel is Valkey's. */
  valkey?: boolean;
  replicas?: number;
  /** Three by default, if there are replicas. */
  sentinels?: number;
  /** How many Sentinels must agree that the primary is down; two by default. */
  quorum?: number;
  /** Sentinel's `failover-timeout`. */
  failoverTimeoutMs?: number;
  /** Directives for every data node, over Redis's own defaults. */
  config?: Record<string, string>;
  /** Sentinel's `down-after-milliseconds`. */
  downAfterMs?: number;
  /** Each server's zone, the primary's first. The Sentinels are in zones 1, 2 and so on. */
  zones?: string[];
  /** Lets `rollingUpgrade` take the servers and Sentinels from one version to another. */
  upgrade?: UpgradePath;
  /** Gives every data node a disk that can lose power. */
  ownDisks?: boolean;
}

export interface RedisLayout extends Topology {
  servers: Server[];
  sentinels: Server[];
}

export const RESP = { module: builtModule("brokers/redis/framing"), writes: ["XADD", "EVAL"] };

/** The dialler of the one link that replicas and Sentinels share to reach a server. */
const PEERS = "peers";
const SENTINELS = 3;

export const placeServer = (name: string, nextPort: NextPort): Server => ({
  name,
  port: nextPort(),
  clientPort: nextPort(),
  peerPort: nextPort(),
});

export const linksTo = ({ name, port, clientPort, peerPort }: Server): LinkSpec[] => [
  { from: CLIENT, to: name, listenPort: clientPort, targetPort: port },
  { from: PEERS, to: name, listenPort: peerPort, targetPort: port },
];

function redisNode(
  { name, port }: Server,
  { valkey, upgrade }: RedisSettings,
  directives: string[],
  args: string[] = [],
): NodeSpec {
  const program = valkey ? VALKEY : REDIS;
  return {
    name,
    ...programsOn(upgrade, program),
    files: { "redis.conf": [`bind ${LOOPBACK}`, `port ${port}`, "dir data", ...directives, ""].join("\n") },
    command: { executable: `${program.name}-server`, args: ["redis.conf", ...args] },
    probePorts: [port],
  };
}

export function dataNode(server: Server, primary: Server, settings: RedisSettings): NodeSpec {
  const { config = {}, ownDisks } = settings;
  const directives = Object.entries({ "repl-diskless-sync-delay": "0", ...config }).map(([key, value]) => {
    if (/[\r\n]/.test(key + value)) throw new Error(`The Redis directive ${key} spans lines`);
    return `${key} ${value}`;
  });
  const node = redisNode(server, settings, [
    ...directives,
    `replica-announce-ip ${LOOPBACK}`,
    `replica-announce-port ${server.peerPort}`,
    ...(server === primary ? [] : [`replicaof ${LOOPBACK} ${primary.peerPort}`]),
  ]);
  return { ...node, ownDisk: ownDisks };
}

function sentinelNode(sentinel: Server, primary: Server, settings: RedisSettings): NodeSpec {
  const { downAfterMs = 2000, quorum = 2, failoverTimeoutMs = 5000 } = settings;
  const directives = [
    `monitor ${PRIMARY_NAME} ${LOOPBACK} ${primary.peerPort} ${quorum}`,
    `down-after-milliseconds ${PRIMARY_NAME} ${downAfterMs}`,
    `failover-timeout ${PRIMARY_NAME} ${failoverTimeoutMs}`,
    `announce-ip ${LOOPBACK}`,
    `announce-port ${sentinel.peerPort}`,
  ];
  return redisNode(
    sentinel,
    settings,
    directives.map((directive) => `sentinel ${directive}`),
    ["--sentinel"],
  );
}

export function layRedis(settings: RedisSettings, nextPort: NextPort): RedisLayout {
  const place = (prefix: string, length: number, from = 1) =>
    Array.from({ length }, (_, index) => placeServer(`${prefix}-${index + from}`, nextPort));
  const primary = placeServer("redis-1", nextPort);
  const servers = [primary, ...place("redis", settings.replicas ?? 0, 2)];
  const sentinels = place("sentinel", settings.sentinels ?? (settings.replicas ? SENTINELS : 0));
  const [zones, sentinelZones] = [zonesOf(servers.length, settings.zones), zonesOf(sentinels.length)];
  return {
    servers,
    sentinels,
    nodes: [
      ...servers.map((server, at) => ({ ...dataNode(server, primary, settings), zone: zones[at] })),
      ...sentinels.map((sentinel, at) => ({ ...sentinelNode(sentinel, primary, settings), zone: sentinelZones[at] })),
    ],
    links: [...servers, ...sentinels].flatMap(linksTo),
    protocol: RESP,
  };
}
