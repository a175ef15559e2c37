// Runs inside the namespaces that sealed.ts makes: starts the engine there, then the command.
import { execa } from "execa";
import { findEngine } from "../../harness/runtime/docker/engine.js";
import { removeAbandonedPods } from "../../harness/runtime/docker/labels.js";
import { condition, until } from "../../harness/support/wait.js";
import { runScript } from "../script.js";
import { SEALED_ENGINES } from "./engines/index.js";
import { unpackedEnv } from "./engines/sealed-engine.js";

await runScript(async ([name, tools = "", root = "", data = "", file = "", ...args]) => {
  const engine = SEALED_ENGINES.find((each) => each.name === name);
  if (process.pid !== 2 || !engine)
    throw new Error("This runs only in namespaces of its own. Use npm run test:docker.");
  await execa("mount", ["-t", "tmpfs", "-o", "mode=755", "tmpfs", "/run"]);
  await execa("ip", ["link", "set", "lo", "up"], { env: await unpackedEnv(tools) });

  const { socket, daemons } = await engine.start(root, data);
  const died = new AbortController();
  void Promise.race(daemons).then(({ command, all }) => {
    died.abort(new Error(`${command} exited. The end of its log:\n${all.slice(-2000)}`));
  });

  Object.assign(process.env, { DOCKER_HOST: `unix://${socket}`, TESTCONTAINERS_HOST_OVERRIDE: "127.0.0.1" });
  try {
    const { docker } = await until(condition("the engine answers", findEngine), { signal: died.signal });
    // No other run has this engine, so any pod in it is from one that was killed.
    await removeAbandonedPods(docker, () => true);
    const env = { BROKERPROOF_SEALED_ENGINE: engine.name };
    return (await execa(file, args, { env, stdio: "inherit", reject: false })).exitCode ?? 3;
  } finally {
    for (const daemon of daemons) {
      daemon.kill();
      await daemon;
    }
  }
});
