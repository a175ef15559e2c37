import { createInterface } from "node:readline";
import type { ImageName } from "testcontainers";
import { getAuthConfig } from "testcontainers/build/container-runtime/index.js";
import { messageOf } from "../../support/errors.js";
import type { ShowDetail } from "../../support/progress.js";
import { installSignal } from "../install/abandon.js";
import type { Engine } from "./engine.js";

/** A line of the engine's answer. */
interface PullEvent {
  id?: string;
  status?: string;
  progressDetail?: { current?: number; total?: number };
  error?: string;
}

const megabytes = (counts: number[]): number => Math.round(counts.reduce((sum, count) => sum + count, 0) / 1e6);

/** The engine gives a layer's size only once it has begun on it, so the total may grow. */
async function follow(answer: NodeJS.ReadableStream, show?: ShowDetail): Promise<void> {
  const layers = new Map<string, { current: number; total: number }>();
  for await (const line of createInterface({ input: answer })) {
    const { id = "", status, progressDetail, error } = JSON.parse(line || "{}") as PullEvent;
    if (error) throw new Error(error);
    const { current = 0, total = layers.get(id)?.total } = progressDetail ?? {};
    if (!total) continue;
    layers.set(id, { total, current: status === "Downloading" ? current : total });
    const all = [...layers.values()];
    show?.(`${megabytes(all.map((layer) => layer.current))} of ${megabytes(all.map((layer) => layer.total))} MB`);
  }
}

/** Testcontainers' own pull drops the engine's errors, and gives up on a public image if a credential helper is gone. */
export async function pullImage({ client, docker }: Engine, image: ImageName, show?: ShowDetail): Promise<void> {
  let withoutLogin = "";
  const authconfig = await getAuthConfig(image.registry ?? client.info.containerRuntime.indexServerAddress).catch(
    (error: unknown) => {
      withoutLogin = `\nIt was tried without a login, since the credsStore or credHelpers of Docker's config.json failed: ${messageOf(error)}`;
    },
  );
  try {
    await follow(await docker.pull(image.string, { authconfig, abortSignal: installSignal() }), show);
    if (!(await client.image.exists(image))) throw new Error("the engine ended the download early, and gave no cause");
  } catch (error) {
    const cause = messageOf(error).trim();
    const isLimited = /toomanyrequests|too many requests|rate limit/i.test(cause);
    const advice = isLimited ? '\nThe registry limits pulls. Wait, or run "docker login" for a higher limit.' : "";
    throw new Error(cause + advice + withoutLogin);
  }
}
