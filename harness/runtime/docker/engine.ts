import type Dockerode from "dockerode";
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { availableParallelism, homedir, hostname, release } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { ContainerRuntimeClient } from "testcontainers";
import { messageOf } from "../../support/errors.js";
import { within } from "../../support/wait.js";
import type { Capacity } from "../runtime.js";

export interface Engine {
  client: ContainerRuntimeClient;
  docker: Dockerode;
  version: string;
  capacity: Capacity;
  isPodman: boolean;
  /** Why the ports it publishes on 127.0.0.1 are unlikely to be on ours. */
  elsewhere?: string;
  /** It runs on our kernel and sees our files under our user ids, as no virtual machine or rootless engine does. */
  sharesOurMounts: boolean;
}

interface EngineInfo {
  Name: string;
  NCPU: number;
  MemTotal: number;
  KernelVersion: string;
  OSType: string;
  ServerVersion: string;
  /** Only Podman gives it. */
  BuildahVersion?: string;
  SecurityOptions?: string[] | null;
}

const ANSWER_DEADLINE_MS = 20_000;

/** Colima, OrbStack and Rancher Desktop are known only to the docker command's contexts, which Testcontainers ignores. */
async function followDockerContext(): Promise<void> {
  const isSettled = ["/var/run/docker.sock", join(homedir(), ".testcontainers.properties")].some(existsSync);
  if (process.env.DOCKER_HOST || isSettled) return;
  const args = ["context", "inspect", "--format", "{{.Endpoints.docker.Host}}"];
  const { stdout } = await promisify(execFile)("docker", args, { timeout: 5000 }).catch(() => ({ stdout: "" }));
  const socket = /^unix:\/\/(.+)/.exec(stdout)?.[1];
  if (socket && existsSync(socket)) process.env.DOCKER_HOST = `unix://${socket}`;
}

async function connect(): Promise<Engine> {
  const { getContainerRuntimeClient } = await import("testcontainers");
  const client = await getContainerRuntimeClient();
  const docker = client.container.dockerode;
  const info = (await docker.info()) as EngineInfo;
  const { host = "localhost" } = docker.modem as { host?: string };
  const isThisMachine = info.Name === hostname();

  let elsewhere: string | undefined;
  if (info.OSType !== "linux") elsewhere = `it runs ${info.OSType} containers`;
  else if (!/^(localhost|127\.[\d.]+|\[::1\])$/.test(host)) elsewhere = `it is on ${host}`;
  else if (existsSync("/.dockerenv") && !isThisMachine) elsewhere = "it is outside the container that we are in";

  const shiftsUsers = info.SecurityOptions?.some((option) => /rootless|userns/.test(option)) ?? false;
  const sharesOurMounts = isThisMachine && info.KernelVersion === release() && !shiftsUsers;
  // The application runs here, so our own cores count too.
  const capacity = { cores: Math.min(info.NCPU, availableParallelism()), memoryBytes: info.MemTotal };
  const isPodman = info.BuildahVersion !== undefined;
  return { client, docker, version: info.ServerVersion, capacity, isPodman, elsewhere, sharesOurMounts };
}

/** The engine that Testcontainers would use, if one answers. */
export async function findEngine(): Promise<Engine | undefined> {
  await followDockerContext();
  return within("an engine answers", connect(), { withinMs: ANSWER_DEADLINE_MS }).catch(() => undefined);
}

/** For a call that may find its object gone (404) or no longer running (409), which is what the caller was after. */
export async function unlessGone(call: Promise<unknown>): Promise<void> {
  await call.catch((error: unknown) => {
    const { statusCode } = error as { statusCode?: number };
    // Podman gives some of these as errors of its own.
    const isPodmans = /: (no such container|container state improper)\s*$/.test(messageOf(error));
    if (statusCode !== 404 && statusCode !== 409 && !isPodmans) throw error;
  });
}
