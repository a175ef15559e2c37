import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Deployment } from "../runtime/deployment.js";
import type { LoggedProcess } from "../runtime/logged-process.js";
import { describeExit } from "../runtime/node.js";
import type { Exit } from "../runtime/runtime.js";
import { logTail } from "../support/logs.js";
import { packagePath } from "../support/package.js";
import { Lines } from "../support/lines.js";
import type { ToolClientSpec } from "./protocol.js";

/** A driver that runs on the cluster's network. */
export class ToolDriver {
  readonly lines: Lines;
  readonly exited: Promise<Exit>;

  private constructor(
    private readonly name: string,
    private readonly tool: LoggedProcess,
    private readonly logPath: string,
  ) {
    this.lines = new Lines(tool.process.output, tool.process.input);
    this.exited = tool.exited;
    void this.exited.then((exit) => this.lines.close(new Error(`${name} exited ${describeExit(exit)}`)));
  }

  static async start(name: string, { tool, sharedAs }: ToolClientSpec, deployment: Deployment): Promise<ToolDriver> {
    const run = async (as: string) =>
      new ToolDriver(as, await deployment.runTool({ ...tool, name: as }), join(deployment.logFolder, `${as}.log`));
    if (sharedAs === undefined) return run(name);
    const drivers = shared.get(deployment) ?? new Map<string, Promise<ToolDriver>>();
    const driver = drivers.get(sharedAs) ?? run(sharedAs);
    shared.set(deployment, drivers.set(sharedAs, driver));
    return driver;
  }

  lastWords(exit: Exit): Error {
    return new Error(`${this.name} exited ${describeExit(exit)}. The end of its log:\n${logTail(this.logPath)}`);
  }

  kill(): Promise<void> {
    return this.tool.process.kill();
  }
}

const shared = new WeakMap<Deployment, Map<string, Promise<ToolDriver>>>();

const IMPORT = /^import .*\n/gm;

/** A driver of fixtures/drivers/java with the protocol's half, as the one source file that Java 17 can run. */
export function javaDriverSource(name: string): Record<string, string> {
  const text = [name, "Driver.java"]
    .map((file) => readFileSync(packagePath("fixtures", "drivers", "java", file), "utf8"))
    .join("");
  return { [name]: [...(text.match(IMPORT) ?? []), text.replace(IMPORT, "")].join("") };
}
