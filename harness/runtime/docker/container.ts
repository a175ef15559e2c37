import type Dockerode from "dockerode";
import { PassThrough, Writable, type Duplex, type Readable } from "node:stream";
import { GenericContainer, StartupCheckStrategy, type StartupStatus } from "testcontainers";
import type { Exit, HostProcess } from "../runtime.js";
import { unlessGone } from "./engine.js";

export interface ContainerPlan {
  image: string;
  argv: string[];
  /** `container:ID`, a network's name, or `none`. */
  network: string;
  settings: Omit<Dockerode.ContainerCreateOptions, "HostConfig">;
  hostSettings?: Dockerode.HostConfig;
  /** A tar to unpack at / before the start. */
  archive?: Readable;
}

export interface ContainerProcess extends HostProcess {
  readonly id: string;
}

const KILLED = 128 + 9;

/** Whether a node serves is for its broker to say. */
class NoWait extends StartupCheckStrategy {
  checkStartupState = (): Promise<StartupStatus> => Promise.resolve("SUCCESS");
}

/** Runs our command in place of the image's, with its input and output attached from the first byte. */
class AttachedContainer extends GenericContainer {
  constructor(
    { image, argv, network, settings, hostSettings, archive }: ContainerPlan,
    protected override containerCreated: (id: string) => Promise<void>,
  ) {
    super(image);
    this.createOpts = {
      ...this.createOpts,
      ...settings,
      Entrypoint: argv,
      Healthcheck: { Test: ["NONE"] },
      // Podman waits this long for a container that is removed by force.
      StopTimeout: 0,
      AttachStdin: true,
      OpenStdin: true,
      StdinOnce: true,
    };
    this.hostConfig = {
      ...hostSettings,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      // The run folder gets the output.
      LogConfig: { Type: "none", Config: {} },
    };
    // Our reaper does Ryuk's job. Ryuk would need an image of its own, and publishes a port on every interface.
    this.withAutoCleanup(false).withNetworkMode(network).withWaitStrategy(new NoWait());
    if (archive) this.withCopyArchivesToContainer([{ tar: archive, target: "/" }]);
  }
}

/** Dockerode's `attach` sends its options as a body too, which the engine passes on to the process as input. */
function openStreams(docker: Dockerode, id: string): Promise<Duplex> {
  const request = {
    path: `/containers/${id}/attach?`,
    method: "POST",
    options: { stream: true, stdin: true, stdout: true, stderr: true },
    file: Buffer.alloc(0),
    hijack: true,
    isStream: true,
    statusCodes: { 200: true, 404: "no such container", 500: "server error" },
  };
  return new Promise((resolve, reject) => {
    docker.modem.dial(request, (error, socket) => (error ? reject(error) : resolve(socket as Duplex)));
  });
}

/** One process is one container, which is removed when it exits. */
export async function startContainer(docker: Dockerode, plan: ContainerPlan): Promise<ContainerProcess> {
  const output = new PassThrough();
  let socket: Duplex | undefined;
  const attach = async (id: string): Promise<void> => {
    socket = await openStreams(docker, id);
    socket.on("error", () => undefined).once("close", () => output.end());
    socket.once("end", () => socket?.destroy());
    docker.modem.demuxStream(socket, output, output);
  };
  const started = await new AttachedContainer(plan, attach).start().catch((error: unknown) => {
    socket?.destroy();
    throw error;
  });

  const container = docker.getContainer(started.getId());
  let wasKilled = false;
  const exitOf = async (code: number): Promise<Exit> => {
    const exit = code === KILLED ? { signal: "SIGKILL" } : { code };
    if (code === 0 || wasKilled) return exit;
    const found = await container.inspect().catch(() => undefined);
    return found?.State.OOMKilled ? { ...exit, isOutOfMemory: true } : exit;
  };
  const exited = (container.wait() as Promise<{ StatusCode: number }>).then(
    ({ StatusCode }) => exitOf(StatusCode),
    (): Exit => ({}),
  );
  // If this fails, the container goes with its pod.
  void exited.then(() => container.remove({ v: true })).catch(() => undefined);

  const isPaused = async (): Promise<boolean> => {
    let paused = false;
    await unlessGone(container.inspect().then(({ State }) => (paused = State.Paused)));
    return paused;
  };
  return {
    id: container.id,
    // Writing to a process that has died is no error of the harness; `exited` tells of it.
    input: new Writable({
      write: (chunk: Buffer, _encoding, done) => void socket?.write(chunk, () => done()),
      final: (done) => done(void socket?.end()),
    }),
    output,
    exited,
    async kill() {
      wasKilled = true;
      await unlessGone(container.kill());
      await exited;
    },
    terminate: () => unlessGone(container.kill({ signal: "SIGTERM" })),
    pause: () => unlessGone(container.pause()),
    async resume() {
      if (await isPaused()) await unlessGone(container.unpause());
    },
    isPaused,
  };
}
