import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { unpackFromDebian } from "../../../harness/runtime/install/debian.js";
import { ensureEntry } from "../../../harness/runtime/install/entry.js";
import type { Progress } from "../../../harness/support/progress.js";
import { cgroupOf, startDaemon, unpackedEnv, type SealedEngine } from "./sealed-engine.js";

const CONTAINERD_SOCKET = "/run/containerd.sock";
const SOCKET = "/run/brokerproof-engine.sock";

/** The `opt` plugin would make a folder in the machine's /opt. */
const CONTAINERD_CONFIG = `version = 2
root = "/run/containerd-root"
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.grpc.v1.cri"]
[grpc]
address = "${CONTAINERD_SOCKET}"
`;

const engineConfig = (data: string) => ({
  hosts: [`unix://${SOCKET}`],
  "data-root": data,
  containerd: CONTAINERD_SOCKET,
  "cgroup-parent": `/${cgroupOf("docker")}`,
  "exec-opts": ["native.cgroupdriver=cgroupfs"],
  "deprecated-key-path": "/run/key.json",
  // There is nowhere to route to, and ports on 127.0.0.1 are published by a proxy process.
  iptables: false,
  bridge: "none",
  "shutdown-timeout": 1,
});

/** It brings `ip` and an init, which every engine's namespaces use. */
export async function unpackDocker(progress: Progress): Promise<string> {
  const build = async (folder: string): Promise<string> => {
    await unpackFromDebian(join(folder, "root"), () => ["docker.io", "containerd", "runc", "tini", "iproute2"]);
    return "Debian's packages";
  };
  const title = "Unpacking Debian's container engine";
  return join((await ensureEntry({ name: "engine", title, build }, progress)).folder, "root");
}

export const DOCKER: SealedEngine = {
  name: "docker",
  dataName: "engine-data",
  install: unpackDocker,
  async start(root, data) {
    const env = await unpackedEnv(root);
    await writeFile("/run/containerd.toml", CONTAINERD_CONFIG);
    await writeFile("/run/daemon.json", JSON.stringify(engineConfig(data)));
    const containerd = startDaemon("containerd", ["--config", "/run/containerd.toml"], env);
    const dockerd = startDaemon("dockerd", ["--config-file", "/run/daemon.json"], env);
    return { socket: SOCKET, daemons: [dockerd, containerd] };
  },
};
