// Keeps a network namespace open. A socket stays in the namespace that made it, so the harness can use those made here.
import { connect, createServer } from "node:net";
import { LOOPBACK } from "../../runtime/topology.js";

export interface SocketOrder {
  id: number;
  action: "listen" | "dial";
  port: number;
}

process.on("message", ({ id, action, port }: SocketOrder) => {
  const fail = ({ message }: Error) => process.send?.({ id, error: message });
  if (action === "listen") {
    const server = createServer().on("error", fail);
    server.listen(port, LOOPBACK, () => process.send?.({ id }, server, () => server.close()));
  } else {
    const socket = connect(port, "localhost", () => process.send?.({ id }, socket)).on("error", fail);
  }
});
process.on("disconnect", () => process.exit());
process.send?.({ id: 0 });
