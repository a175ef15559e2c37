import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Server, type Socket } from "node:net";
import { Lines } from "../../support/lines.js";
import { LOOPBACK } from "../topology.js";
import type { TapCalls } from "./calls.js";
import { tapConnection } from "./connection.js";
import type { Framing, WireProtocol } from "./framing.js";
import { Trap, Traps } from "./traps.js";

export type NewFraming = (names: WireProtocol["names"]) => Framing;

export function tapServer(framing: NewFraming): TapCalls & { close(): void } {
  const traps = new Traps();
  const trapOf = (id: number) => traps.all[id] as Trap;
  const listeners: Server[] = [];
  const sockets = new Set<Socket>();

  async function listenFor(port: number, names: WireProtocol["names"]): Promise<number> {
    const listener = createServer({ noDelay: true }, (client) => {
      traps.connections++;
      const server = connect({ host: LOOPBACK, port, noDelay: true });
      for (const socket of [client, server]) sockets.add(socket.once("close", () => sockets.delete(socket)));
      tapConnection(client, server, framing(names), traps);
    });
    listeners.push(listener);
    await once(listener.listen(0, LOOPBACK), "listening");
    return (listener.address() as AddressInfo).port;
  }

  return {
    open: ({ targetPorts, names }) => Promise.all(targetPorts.map((port) => listenFor(port, names))),
    arm: (interception) => traps.all.push(new Trap(interception)) - 1,
    release: ({ id }) => trapOf(id).release(),
    releaseBehind: ({ id, types }) => void (trapOf(id).releasesBehind = types),
    loseReply: ({ id }) => trapOf(id).holding?.loseReply(),
    cut: ({ id }) => trapOf(id).cut(),
    journal: () => traps.takeJournal(),
    sighting: ({ id }) => trapOf(id).sighting,
    tally: () => traps.tally,
    close() {
      for (const listener of listeners) listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** As a process of its own, which takes its calls on standard input and ends with that. */
export function serveTap(framing: NewFraming): void {
  new Lines(process.stdin, process.stdout, { offered: tapServer(framing) });
  process.stdin.on("end", () => process.exit());
}
