// What the container runtime makes of an image.
import { describe, expect, test } from "@jest/globals";
import { createServer } from "node:http";
import { KAFKA } from "../../brokers/kafka/program.js";
import { REDIS } from "../../brokers/redis/program.js";
import { silently } from "../../support/progress.js";
import { chooseRuntime } from "../choose.js";
import { SITE_LABEL } from "../docker/labels.js";
import { POSTGRES } from "../install/postgres.js";
import { addRedis, docker, freePorts, openSite, undo } from "./testing.js";

(docker ? describe : describe.skip)("an image, in containers,", () => {
  const provide = async (program, image) =>
    (await chooseRuntime({ runtime: "docker", images: { [program.name]: image } })).runtime.provide(
      [program],
      silently,
    );

  test("that can't be pulled is named, with the cause and the ways out", async () => {
    const [port] = await freePorts();
    const registry = createServer((_, response) => response.writeHead(404).end()).listen(port, "127.0.0.1");
    undo.push(() => registry.close());
    const pulling = provide(REDIS, `127.0.0.1:${port}/redis:8`);
    await expect(pulling).rejects.toThrow(/Could not pull 127.*\/redis:8: .+--runtime local.+REDIS_IMAGE/s);
  });

  test("of another program is refused before anything starts", async () => {
    const { site, port } = await openSite();
    await addRedis(site, port);
    const containers = await docker.listContainers({ filters: { label: [SITE_LABEL] } });
    const { Image } = containers.find(({ Image: name }) => name.includes("redis"));
    await expect(provide(KAFKA, Image)).rejects.toThrow("no java on PATH");
  });

  test("that declares volumes adds none without our label, and leaves none", async () => {
    const volumes = async () => (await docker.listVolumes()).Volumes ?? [];
    const before = (await volumes()).map(({ Name }) => Name);
    const added = async () => (await volumes()).filter(({ Name }) => !before.includes(Name));
    const { site } = await openSite();
    const host = await site.addHost({ name: "postgres", program: POSTGRES });
    await host.run({ executable: "initdb", args: ["-D", "data", "--pwfile=/dev/stdin"] });
    expect((await added()).map(({ Labels }) => SITE_LABEL in (Labels ?? {}))).toEqual([true]);
    await site.close();
    expect(await added()).toEqual([]);
  });
});
