// Real pulls from a registry on loopback, through a front that can refuse as Docker Hub does.
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { execa } from "execa";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { pack } from "tar-stream";
import { findEngine } from "../../harness/runtime/docker/engine.js";
import { start } from "../../harness/runtime/install/run.js";
import { leasePorts } from "../../harness/runtime/ports.js";
import { fetchLoopback } from "../../harness/support/loopback.js";
import { builtModule } from "../../harness/support/package.js";
import { silently } from "../../harness/support/progress.js";
import { condition, until } from "../../harness/support/wait.js";
import { installRegistry } from "./registry.js";

const LOGIN = Buffer.from("team:letmein").toString("base64");
const RATE_LIMIT = { errors: [{ code: "TOOMANYREQUESTS", message: "You have reached your pull rate limit." }] };
/** Podman tries again, by default for minutes. */
const AT_ONCE = { "retry-after": "0" };

/** 3 MB a second. Podman reports once a second, and nothing of a quicker pull. */
async function* overSlowLink(chunks) {
  for await (const chunk of chunks) yield await setTimeout(chunk.length / 3000, chunk);
}

/** In a process of its own, since Docker's config is read only once. */
const PULLER = `
  const { chooseRuntime } = await import(${JSON.stringify(builtModule("runtime/choose"))});
  const { TOXIPROXY } = await import(${JSON.stringify(builtModule("runtime/install/toxiproxy"))});
  const { runtime } = await chooseRuntime({ runtime: "docker", images: { toxiproxy: process.argv[1] } });
  await runtime.provide([TOXIPROXY], (_, work) => work(console.log)).catch(({ message }) => console.error(message));`;

// Only an engine that the tests started is sure to share our loopback.
(process.env.BROKERPROOF_SEALED_ENGINE ? describe : describe.skip)("a pull", () => {
  const scratch = mkdtempSync(join(tmpdir(), "pulls-"));
  let docker, ports, registry, front, forward, address, image;
  let intercept = () => false;

  const hasImage = () =>
    docker
      .getImage(image)
      .inspect()
      .then(Boolean, () => false);

  async function pull(intercepting = () => false, dockerConfig = {}) {
    intercept = intercepting;
    const env = { DOCKER_CONFIG: scratch };
    writeFileSync(join(scratch, "config.json"), JSON.stringify(dockerConfig));
    const { stdout, stderr } = await execa(process.execPath, ["--input-type=module", "-e", PULLER, image], { env });
    const isPulled = await hasImage();
    if (isPulled) await docker.getImage(image).remove();
    return { isPulled, progress: stdout, error: stderr };
  }

  beforeAll(async () => {
    ({ docker } = await findEngine());
    ports = await leasePorts();
    const [port, frontPort] = [ports.next(), ports.next()];
    const storage = { filesystem: { rootdirectory: join(scratch, "store") } };
    const config = { version: "0.1", storage, http: { addr: `127.0.0.1:${port}`, relativeurls: true } };
    writeFileSync(join(scratch, "registry.yml"), JSON.stringify(config));
    registry = start(await installRegistry(silently), ["serve", join(scratch, "registry.yml")]);
    await until(condition("the registry serves", async () => (await fetchLoopback(`http://127.0.0.1:${port}/v2/`)).ok));

    forward = (asked, answer, through = (reply) => reply) => {
      const { url: path, method, headers } = asked;
      const pass = (reply) => through(reply).pipe(answer.writeHead(reply.statusCode, reply.headers));
      return asked.pipe(request({ host: "127.0.0.1", port, path, method, headers }, pass));
    };
    front = createServer((asked, answer) => intercept(asked, answer) || forward(asked, answer));
    await once(front.listen(frontPort, "127.0.0.1"), "listening");
    address = `127.0.0.1:${frontPort}`;
    image = `${address}/sample:1`;

    const layer = pack();
    layer.entry({ name: "noise" }, randomBytes(8e6));
    layer.finalize();
    await text(await docker.importImage(await buffer(layer), { repo: `${address}/sample`, tag: "1" }));
    expect(await text(await docker.getImage(image).push({ authconfig: {} }))).not.toContain('"error"');
    await docker.getImage(image).remove();
  });

  afterAll(async () => {
    front?.close().closeAllConnections();
    registry?.kill();
    await Promise.all([registry, ports?.release()]);
    rmSync(scratch, { recursive: true });
  });

  const answerWith = (answer, status, body, headers = {}) =>
    answer.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  const askingForLogin = ({ headers }, answer) =>
    headers.authorization !== `Basic ${LOGIN}` &&
    answerWith(
      answer,
      401,
      { errors: [{ code: "UNAUTHORIZED", message: "authentication required" }] },
      { "www-authenticate": 'Basic realm="test"' },
    );

  test("shows how much has arrived", async () => {
    const slowly = (asked, answer) => forward(asked, answer, (reply) => Readable.from(overSlowLink(reply)));
    expect(await pull(slowly)).toEqual({ isPulled: true, error: "", progress: expect.stringMatching(/^\d of 8 MB$/m) });
  });

  test.each(["manifests", "blobs"])("that meets a rate limit on its %s says so, and what to do", async (part) => {
    const { isPulled, error } = await pull(
      ({ url }, answer) => url.includes(part) && answerWith(answer, 429, RATE_LIMIT, AT_ONCE),
    );
    expect(isPulled).toBe(false);
    expect(error).toMatch(/^Could not pull .*(reached your pull rate limit|too many requests).*docker login/is);
  });

  test("of a public image does without a credential helper that is gone", async () => {
    expect(await pull(undefined, { credsStore: "uninstalled" })).toMatchObject({ isPulled: true, error: "" });
  });

  test("of a private image uses the user's login, and names a helper that is gone", async () => {
    expect(await pull(askingForLogin, { auths: { [address]: { auth: LOGIN } } })).toMatchObject({ isPulled: true });
    expect(await pull(askingForLogin, { credsStore: "uninstalled" })).toMatchObject({
      isPulled: false,
      error: expect.stringMatching(/auth.*without a login.*docker-credential-uninstalled/s),
    });
  });
});
