// What the container runtime asks of its engine, and what it hears from it.
import { describe, expect, test } from "@jest/globals";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { condition, until } from "../../support/wait.js";
import { Deployment } from "../deployment.js";
import { SITE_LABEL } from "../docker/labels.js";
import { ServerGaveUp } from "../node.js";
import { addRedis, ask, docker, inEngine, openSite, redisNode, runtime, serves, undo } from "./testing.js";

const filters = { label: [SITE_LABEL] };
const info = await docker?.info();

(docker ? describe : describe.skip)("in containers,", () => {
  test("work is sized by the engine's memory", () => {
    expect(runtime.capacity.memoryBytes).toBe(info.MemTotal);
  });

  test("sites share one network, which goes with the last of them", async () => {
    const others = (await docker.listNetworks({ filters })).length;
    const [first, second] = await Promise.all([openSite(), openSite()]);
    expect(await docker.listNetworks({ filters })).toHaveLength(others + 1);
    await first.site.close();
    await addRedis(second.site, second.port);
    await second.site.close();
    expect(await inEngine(process.pid)).toEqual([]);
  });

  // A rootless engine may have no way to limit memory.
  (info?.MemoryLimit && info.SwapLimit ? test : test.skip)(
    "a server that runs out of memory is named as that, even where it was expected to halt",
    async () => {
      const logs = mkdtempSync(join(tmpdir(), "out-of-memory-"));
      undo.push(() => rmSync(logs, { recursive: true }));
      let port;
      const lay = (nextPort) => ({ nodes: [{ ...redisNode((port = nextPort())), probePorts: [port] }], links: [] });
      const deployment = await Deployment.start(runtime, lay, logs);
      undo.push(() => deployment.stop());
      await deployment.startNode("redis", () => serves(port));
      deployment.node("redis").expectExit();

      const containers = await docker.listContainers({ filters });
      const { Id } = containers.find(({ Image }) => Image.includes("redis"));
      await docker.getContainer(Id).update({ Memory: 64 * 2 ** 20, MemorySwap: 64 * 2 ** 20 });
      await expect(ask(port, "SETRANGE", "large", String(256 * 2 ** 20), "x")).rejects.toThrow();
      await until(condition("the deployment has failed", () => deployment.signal.aborted));
      expect(deployment.signal.reason.message).toMatch(/^redis exited by SIGKILL, since it ran out of memory.*--jobs/);
      expect(deployment.signal.reason).not.toBeInstanceOf(ServerGaveUp);
    },
  );
});
