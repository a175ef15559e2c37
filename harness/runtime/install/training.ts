import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { condition, until, within } from "../../support/wait.js";
import { EVERY_JVM_FLAGS } from "../argv.js";
import { leasePorts } from "../ports.js";
import type { Installed } from "../program.js";
import { run, start } from "./run.js";

/** One folder and loopback, in which a server starts its smallest cluster. */
export interface Rehearsal {
  nextPort(): number;
  write(file: string, text: string): Promise<void>;
  runTool(main: string, ...args: string[]): Promise<unknown>;
  startServer(main: string, ...args: string[]): void;
  until(what: string, holds: () => Promise<boolean>): Promise<unknown>;
}

export interface Trainee {
  name: string;
  title: string;
  /** Starts the server and uses it once, so that it loads the classes that every start loads. */
  rehearse(cluster: Rehearsal): Promise<void>;
}

export type InstalledJars = Installed & { classPath: string };

const DEADLINE_MS = 180_000;
const FLAGS = ["-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.net.preferIPv4Stack=true"];

/** Each JVM lists what it loaded in a `.classes` file in the folder. */
export async function train(trainee: Trainee, installed: InstalledJars, folder: string): Promise<void> {
  const java = installed.executable("java");
  const ports = await leasePorts();
  const servers: ReturnType<typeof start>[] = [];
  const stopped = new AbortController();
  const deadline = { withinMs: DEADLINE_MS, signal: stopped.signal };
  const options = { cwd: folder, env: installed.env, timeoutMs: DEADLINE_MS };
  const command = (main: string, args: string[]) => {
    const own = [`-XX:DumpLoadedClassList=${main}.classes`, "-Djava.io.tmpdir=."];
    return [...EVERY_JVM_FLAGS, ...FLAGS, ...own, "-cp", installed.classPath, main, ...args];
  };
  const rehearsal: Rehearsal = {
    nextPort: () => ports.next(),
    write: (file, text) => writeFile(join(folder, file), text),
    runTool: (main, ...args) => run(java, command(main, args), options),
    startServer(main, ...args) {
      const server = start(java, command(main, args), options);
      servers.push(server);
      void server.then(({ all }) => stopped.abort(new Error(`${main} exited: ${all.slice(-1000)}`)));
    },
    until: (what, holds) => until(condition(what, holds), deadline),
  };
  try {
    await within("the training start is over", trainee.rehearse(rehearsal), deadline);
  } finally {
    for (const server of servers) server.kill("SIGKILL");
    await Promise.all([...servers, ports.release()]);
  }
}
