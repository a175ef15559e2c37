// What a host must do in every runtime.
import { describe, expect, test } from "@jest/globals";
import { readFile } from "node:fs/promises";
import { hostname } from "node:os";
import { text } from "node:stream/consumers";
import pg from "pg";
import { PULSAR } from "../../brokers/pulsar/program.js";
import { silently } from "../../support/progress.js";
import { condition, until, within } from "../../support/wait.js";
import { hasProcFolder } from "../cleanup/processes.js";
import { POSTGRES } from "../install/postgres.js";
import { TOXIPROXY } from "../install/toxiproxy.js";
import { addRedis, ask, docker, inEngine, noPowerLoss, openSite, redisNode, runtime, undo } from "./testing.js";

async function finished(running) {
  const { output, exited } = await running;
  return { output: await text(output), ...(await exited) };
}

describe(`a host of the ${runtime.name} runtime`, () => {
  test("gives the exit code and all the output of a command that ends at once", async () => {
    const { site, port } = await openSite();
    const host = await site.addHost(redisNode(port, { config: "no-such-directive 1" }));
    const running = await host.run(redisNode(port).command);
    expect(await running.exited).toEqual({ code: 1 });
    expect(await text(running.output)).toContain("no-such-directive");
    running.input.end("too late\n");
    for (const late of ["kill", "terminate", "pause", "resume"]) await running[late]();
    expect(await running.isPaused()).toBe(false);
  });

  test("keeps its address, data and rewritten files through a kill, and loses only its data to a wipe", async () => {
    const { site, port } = await openSite();
    const { host, start, server } = await addRedis(site, port);
    await ask(port, "SET", "order", "paid");
    await ask(port, "CONFIG", "SET", "maxclients", "77");
    await ask(port, "CONFIG", "REWRITE");
    await server.kill();
    expect(await server.exited).toEqual({ signal: "SIGKILL" });
    await expect(ask(port, "PING")).rejects.toThrow();

    const second = await start();
    expect(await ask(port, "GET", "order")).toBe("paid");
    await second.terminate();
    expect(await finished(second)).toEqual({ code: 0, output: expect.stringContaining("ready to exit") });

    await host.wipe();
    await start();
    expect(await ask(port, "GET", "order")).toBeNull();
    expect(await ask(port, "CONFIG", "GET", "maxclients")).toEqual(["maxclients", "77"]);
    await expect(host.cutDiskPower()).rejects.toThrow("no disk of its own");
  });

  test("answers nothing while paused, then answers on the same connection, and can be killed paused", async () => {
    const { site, port } = await openSite();
    const { server } = await addRedis(site, port);
    expect(await server.isPaused()).toBe(false);
    await server.pause();
    await server.pause();
    expect(await server.isPaused()).toBe(true);
    const answer = ask(port, "PING");
    await expect(within("it answers", answer, { withinMs: 300 })).rejects.toThrow("waited");
    await server.resume();
    expect(await answer).toBe("PONG");
    expect(await server.isPaused()).toBe(false);

    await server.pause();
    await server.kill();
    expect(await server.exited).toEqual({ signal: "SIGKILL" });
  });

  test("shares every loopback address with the site's other hosts, and listens on no other", async () => {
    const { site, ports } = await openSite();
    const [primary, replica, api] = ports;
    const proxies = [{ name: "link", listen: `127.0.0.12:${api}`, upstream: `127.0.0.1:${primary}` }];
    const toxiproxy = await site.addHost({ name: "t", program: TOXIPROXY, files: { p: JSON.stringify(proxies) } });
    await toxiproxy.run({ executable: "toxiproxy-server", args: ["-host=127.0.0.1", `-port=${api}`, "-config=p"] });
    await addRedis(site, primary, { config: "repl-diskless-sync-delay 0" });
    await addRedis(site, replica, { config: `replicaof 127.0.0.12 ${api}` });
    await ask(primary, "SET", "order", "paid");
    expect(await until(condition("the replica has it", () => ask(replica, "GET", "order")))).toBe("paid");

    if (!hasProcFolder) return;
    const tables = await Promise.all(
      ["tcp", "tcp6"].map((name) => readFile(`/proc/net/${name}`, "utf8").catch(String)),
    );
    const listeners = [...tables.join("").matchAll(/: (\w+):(\w+) \w+:\w+ 0A/g)];
    const addresses = listeners.filter(([, , port]) => parseInt(port, 16) === primary).map(([, address]) => address);
    expect(addresses).toEqual(["0100007F"]);
  });

  test("has this machine's name, as config files may", async () => {
    const { site, port } = await openSite();
    const host = await site.addHost(redisNode(port));
    const script = 'read -r name < /proc/sys/kernel/hostname; echo "$name"';
    expect(await finished(host.run({ script, args: [] }))).toEqual({ code: 0, output: `${hostname().slice(0, 63)}\n` });
  });

  test("runs Java source files side by side, with their input and none of the user's environment", async () => {
    await runtime.provide([PULSAR], silently);
    process.env.JAVA_TOOL_OPTIONS = "-Dgreeting=leaked";
    undo.push(() => delete process.env.JAVA_TOOL_OPTIONS);
    const source = `public class Echo { public static void main(String[] args) throws Exception {
      System.err.println(System.getenv("JAVA_TOOL_OPTIONS") + " " + System.getProperty("greeting") + " " + args[0]);
      Class.forName("org.apache.zookeeper.ZooKeeper", false, Echo.class.getClassLoader());
      java.io.File temporary = java.io.File.createTempFile("native", null).getCanonicalFile();
      if (!temporary.getParentFile().equals(new java.io.File("tmp").getCanonicalFile())) System.exit(9);
      if (Runtime.getRuntime().availableProcessors() != 2) System.exit(8);
      System.in.transferTo(System.out);
      System.exit(7);
    } }`;
    const { site } = await openSite();
    const host = await site.addHost({ name: "tool", program: PULSAR, files: { "Echo.java": source } });
    const echo = async (word) => {
      const flags = ["-XX:TieredStopAtLevel=1", "-Dgreeting=hello"];
      const running = await host.run({ java: "Echo.java", flags, args: [`$HOME '${word}'`] });
      running.input.end(`${word} é\n`);
      const { code, output } = await finished(running);
      return [code, ...output.trim().split("\n").sort()];
    };
    expect(await Promise.all([echo("one"), echo("two")])).toEqual([
      [7, "null hello $HOME 'one'", "one é"],
      [7, "null hello $HOME 'two'", "two é"],
    ]);
  });

  test("runs none of OpenTelemetry's detectors, since some ask a cloud's metadata service", async () => {
    await runtime.provide([PULSAR], silently);
    const source = `public class Detect { public static void main(String[] args) {
      io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk.builder()
        .addPropertiesSupplier(() -> java.util.Map.of("otel.sdk.disabled", "true"))
        .addResourceCustomizer((found, config) -> { System.out.println(found); return found; }).build();
    } }`;
    const { site } = await openSite();
    const host = await site.addHost({ name: "tool", program: PULSAR, files: { "Detect.java": source } });
    const detect = (...flags) =>
      finished(host.run({ java: "Detect.java", flags: ["-XX:TieredStopAtLevel=1", ...flags], args: [] }));
    // The control allows only a detector that stays on the machine.
    const allowed =
      "-Dotel.java.enabled.resource.providers=io.opentelemetry.instrumentation.resources.OsResourceProvider";
    const [usual, control] = await Promise.all([detect(), detect(allowed)]);
    expect(control).toEqual({ code: 0, output: expect.stringContaining("os.type") });
    expect(usual).toEqual({ code: 0, output: expect.stringMatching(/^(?!.*os\.type).*telemetry\.sdk/s) });
  });

  test("runs Postgres, whose busy backends and shared memory go when it is killed", async () => {
    const { site, port } = await openSite();
    const host = await site.addHost({ name: "postgres", program: POSTGRES });
    const initdb = await finished(host.run({ executable: "initdb", args: ["-D", "data", "-U", "postgres", "-N"] }));
    expect(initdb).toEqual({ code: 0, output: expect.stringContaining("UTF8") });
    const server = await host.run({ executable: "postgres", args: ["-D", "data", "-h", "127.0.0.1", "-p", `${port}`] });
    const connect = async () => {
      const client = new pg.Client({ host: "127.0.0.1", port, user: "postgres" }).on("error", () => undefined);
      await client.connect();
      return client;
    };
    const busy = await until(condition("Postgres serves", connect));
    const watcher = await connect();
    const endless = busy.query("do $$ begin loop end loop; end $$").catch((error) => error.message);
    const spinning = "select from pg_stat_activity where state = 'active' and query like 'do%'";
    await until(condition("a backend spins", async () => (await watcher.query(spinning)).rowCount === 1));
    const lockFile = (await watcher.query("select pg_read_file('postmaster.pid') as text")).rows[0].text;
    const segment = new RegExp(`^ *${lockFile.split("\n")[6].match(/\d+/g).join(" +")} `, "m");
    const hasSegment = async () => segment.test(await readFile("/proc/sysvipc/shm", "utf8").catch(String));
    expect(await hasSegment()).toBe(!docker);

    await server.kill();
    expect(await within("the backend is gone", endless)).toMatch(/terminated|ECONNRESET/);
    await site.close();
    expect(await hasSegment()).toBe(false);
  });

  (noPowerLoss ? test.skip : test)(
    `loses to a power cut exactly what it had not synced ${noPowerLoss ?? ""}`,
    async () => {
      const { site, port } = await openSite();
      const { host, start, server } = await addRedis(site, port, { config: "appendfsync always", ownDisk: true });
      await ask(port, "SET", "synced", "1");
      await ask(port, "CONFIG", "SET", "appendfsync", "no");
      await ask(port, "SET", "cached", "1");
      await server.pause();
      await host.cutDiskPower();
      await server.kill();
      await host.restoreDiskPower();

      const second = await start();
      expect(await ask(port, "KEYS", "*")).toEqual(["synced"]);

      // The same write outlives a kill, so it was the power cut that took it.
      await ask(port, "CONFIG", "SET", "appendfsync", "no");
      await ask(port, "SET", "cached", "1");
      await second.kill();
      const third = await start();
      expect((await ask(port, "KEYS", "*")).sort()).toEqual(["cached", "synced"]);

      // And it outlives the power cut once the whole disk is synced.
      await ask(port, "CONFIG", "SET", "appendfsync", "no");
      await ask(port, "SET", "flushed", "1");
      await host.syncDisk();
      await host.cutDiskPower();
      await third.kill();
      await host.restoreDiskPower();
      const fourth = await start();
      expect(await ask(port, "GET", "flushed")).toBe("1");

      await fourth.kill();
      await host.wipe();
      await host.cutDiskPower();
      await host.restoreDiskPower();
      await start();
      expect(await ask(port, "KEYS", "*")).toEqual([]);
    },
  );

  test("is gone once its site closes, even if it was just starting", async () => {
    const { site, port } = await openSite();
    const host = await site.addHost(redisNode(port));
    const starting = host.run(redisNode(port).command);
    await site.close();
    await within("it has exited", (await starting).exited);
    await expect(host.run(redisNode(port).command)).rejects.toThrow("closed");
    expect(await inEngine(process.pid)).toEqual([]);
  });
});
