import type Dockerode from "dockerode";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { hostname } from "node:os";
import { text } from "node:stream/consumers";
import { messageOf, UsageError } from "../../support/errors.js";
import { condition, until, within } from "../../support/wait.js";
import { record } from "../cleanup/ledger.js";
import type { Account } from "../local/process.js";
import type { ImageLayout } from "../program.js";
import { LOOPBACK } from "../topology.js";
import { folderArchive, NODE_FOLDER } from "./archive.js";
import { startContainer, type ContainerPlan, type ContainerProcess } from "./container.js";
import type { Engine } from "./engine.js";
import { labelsFor, removePod, type Labels } from "./labels.js";

/** An image that the engine has. */
export interface Image {
  name: string;
  layout: ImageLayout;
  /** The paths it declares as volumes. */
  volumes: string[];
}

export interface ImageWithUser extends Image {
  account: Account;
}

type Extras = Partial<Pick<ContainerPlan, "archive" | "settings" | "hostSettings">>;

/** The holder's own ports, far below those that are leased to nodes. */
const HOLDER_API_PORT = 1999;
const FIRST_ENTRY_PORT = 2000;

/** Config files may name this machine, as they do for local processes. */
const podHostname = (): string => hostname().slice(0, 63);

async function accepts(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  await once(socket, "connect").finally(() => socket.destroy());
  return true;
}

/** Containers that share a label and, once `open`, a loopback network. */
export class Pod {
  readonly #site = randomBytes(8).toString("hex");
  readonly #labels: Labels = labelsFor(this.#site);
  readonly #strikeOut = record({ kind: "pod", site: this.#site });
  #network = "none";
  #volumes = 0;

  constructor(private readonly engine: Engine) {}

  /**
   * Starts the container that holds the network. A published port arrives at the pod's outer address, where no node
   * listens, so the holder is a Toxiproxy with no toxics that passes each one on to the pod's loopback.
   */
  async open(toxiproxy: ImageWithUser, network: string, hostPorts: readonly number[]): Promise<void> {
    this.#network = network;
    const ports = [...new Set(hostPorts)].map((port, i) => ({ port, entry: FIRST_ENTRY_PORT + i }));
    const proxies = ports.map(({ port, entry }) => ({
      name: String(port),
      listen: `0.0.0.0:${entry}`,
      upstream: `${LOOPBACK}:${port}`,
    }));
    const byEntry = <T>(value: (port: number) => T): Record<string, T> =>
      Object.fromEntries(ports.map(({ port, entry }) => [`${entry}/tcp`, value(port)]));
    const args = ["-host", LOOPBACK, "-port", String(HOLDER_API_PORT), "-config", `${NODE_FOLDER}/ports.json`];
    const holder = await this.start(toxiproxy, [...Object.values(toxiproxy.layout.executables), ...args], {
      archive: folderArchive({ "ports.json": JSON.stringify(proxies) }, toxiproxy.account),
      settings: { Hostname: podHostname(), ExposedPorts: byEntry(() => ({})) },
      hostSettings: { PortBindings: byEntry((port) => [{ HostIp: LOOPBACK, HostPort: String(port) }]) },
    });
    this.#network = `container:${holder.id}`;
    await this.#untilForwarding(holder);
    await this.#untilReachable(hostPorts);
  }

  /** Made apart from its mount, since Podman drops the labels that a mount gives. */
  async volume(target: string): Promise<Dockerode.MountSettings> {
    const Name = `brokerproof-${this.#site}-${++this.#volumes}`;
    await this.engine.docker.createVolume({ Name, Labels: this.#labels });
    return { Type: "volume", Source: Name, Target: target };
  }

  start(image: Image, argv: string[], { archive, settings, hostSettings }: Extras = {}): Promise<ContainerProcess> {
    // Nothing of ours is kept in the image's own volumes, and the engine would make them with no label.
    const declared = image.volumes.map((Target) => ({ Type: "tmpfs" as const, Source: "", Target }));
    // Docker gives the others the holder's name, and refuses them one of their own.
    const Hostname = this.engine.isPodman ? podHostname() : undefined;
    return startContainer(this.engine.docker, {
      image: image.name,
      argv,
      network: this.#network,
      archive,
      settings: { Hostname, User: image.layout.user, Labels: this.#labels, ...settings },
      hostSettings: { ...hostSettings, Mounts: [...declared, ...(hostSettings?.Mounts ?? [])] },
    });
  }

  /** Runs a shell script to its end, and gives what it printed. */
  async script(image: Image, script: string, extras?: Extras): Promise<string> {
    const { output, exited } = await this.start(image, ["/bin/sh", "-ec", script], extras);
    const [printed, { code }] = await within(
      `a script in ${image.name} has ended`,
      Promise.all([text(output), exited]),
    );
    if (code !== 0) throw new Error(printed.trim() || `"${script}" failed in ${image.name}`);
    return printed;
  }

  async remove(): Promise<void> {
    await removePod(this.engine.docker, this.#site);
    this.#strikeOut();
  }

  /** Toxiproxy opens its API once it has opened the proxies of its config. */
  async #untilForwarding({ output, exited }: ContainerProcess): Promise<void> {
    let log = "";
    const forwarding = new Promise<boolean>((resolve) => {
      output.on("data", function watch(chunk: Buffer) {
        log += chunk.toString();
        if (!log.includes("HTTP server")) return;
        output.off("data", watch).resume();
        resolve(true);
      });
    });
    if (!(await within("the pod forwards its ports", Promise.race([forwarding, exited.then(() => false)])))) {
      throw new Error(`The pod's Toxiproxy exited. Its log:\n${log}`);
    }
  }

  async #untilReachable(ports: readonly number[]): Promise<void> {
    const reachable = condition("the pod's ports accept connections", () => Promise.all(ports.map(accepts)));
    await until(reachable, { withinMs: 15_000 }).catch((error: unknown) => {
      throw new UsageError(
        `The engine's ports can't be reached at ${LOOPBACK}: ${this.engine.elsewhere ?? messageOf(error)}. ` +
          "Run brokerproof on the engine's machine (from a container, with --network host), or use --runtime local.",
      );
    });
  }
}
