import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, type Server, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { hasProcFolder } from "../../runtime/cleanup/processes.js";
import { LOOPBACK } from "../../runtime/topology.js";
import { messageOf } from "../../support/errors.js";
import { builtModule } from "../../support/package.js";
import { within } from "../../support/wait.js";
import type { SocketOrder } from "./holder.js";

/** Where one instance of the service runs. */
export interface Network extends AsyncDisposable {
  /** The command, so that it runs there. */
  enter(command: string[]): string[];
  /** Connects to one of the service's own ports. */
  dial(port: number): Promise<Socket>;
}

export const HOST_NETWORK: Network = {
  enter: (command) => command,
  async dial(port) {
    const socket = connect(port, "localhost");
    await once(socket, "connect");
    return socket;
  },
  [Symbol.asyncDispose]: () => Promise.resolve(),
};

const IS_ROOT = process.getuid?.() === 0;
/** Anyone else may make a network only inside a user namespace, where the service still runs as them. */
const AS_USER = {
  unshare: IS_ROOT ? [] : ["--map-current-user", "--keep-caps"],
  nsenter: IS_ROOT ? [] : ["--user", "--preserve-credentials"],
};
const SET_UP = 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && nsenter --version >/dev/null && exec "$@"';

function forward(server: Server, port: number): void {
  server.on("connection", (inner) => {
    const outer = connect({ host: LOOPBACK, port, noDelay: true });
    inner.setNoDelay().pipe(outer).pipe(inner);
    for (const socket of [inner, outer]) socket.on("error", () => undefined);
    inner.on("close", () => outer.destroySoon());
    outer.on("close", () => inner.destroySoon());
  });
}

/** A network with nothing in it but loopback, where these ports lead to the same ones of this machine. */
export async function sealedNetwork(ports: readonly number[]): Promise<Network> {
  const holding = ["sh", "-c", SET_UP, "sh", process.execPath, builtModule("verify/network/holder")];
  const holder = spawn("unshare", [...AS_USER.unshare, "--net", ...holding], {
    detached: true,
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  const answers = new Map<number, (error: string | undefined, handle: unknown) => void>();
  holder.on("message", ({ id, error }: { id: number; error?: string }, handle) => answers.get(id)?.(error, handle));
  const complaint = holder.stderr ? text(holder.stderr) : "";
  const ended = once(holder, "exit").then(async () => (await complaint).trim() || "it has ended", messageOf);

  function answer<Handle>(id: number): Promise<Handle> {
    const answered = new Promise<Handle>((resolve, reject) => {
      answers.set(id, (error, handle) => (error === undefined ? resolve(handle as Handle) : reject(new Error(error))));
      void ended.then((why) => reject(new Error(why)));
    });
    return within("the service's network answers", answered);
  }
  function order<Handle>(action: SocketOrder["action"], port: number): Promise<Handle> {
    const id = answers.size;
    holder.send({ id, action, port } satisfies SocketOrder, () => undefined);
    return answer(id);
  }

  await answer(0);
  const servers: Server[] = [];
  const network: Network = {
    enter: (command) => ["nsenter", `--target=${holder.pid ?? ""}`, ...AS_USER.nsenter, "--net", "--", ...command],
    dial: (port) => order("dial", port),
    async [Symbol.asyncDispose]() {
      for (const server of servers) server.close();
      holder.kill("SIGKILL");
      await ended;
    },
  };
  try {
    for (const port of new Set(ports)) {
      servers.push(await order("listen", port));
      forward(servers.at(-1) as Server, port);
    }
  } catch (error) {
    await network[Symbol.asyncDispose]();
    throw error;
  }
  return network;
}

/** Undefined if this system lets a service be sealed in. */
export async function whyUnsealable(): Promise<string | undefined> {
  if (!hasProcFolder) return "only Linux has network namespaces";
  try {
    await (await sealedNetwork([]))[Symbol.asyncDispose]();
    return undefined;
  } catch (error) {
    return `that takes unshare, nsenter, ip and the right to make a namespace (${messageOf(error)})`;
  }
}
