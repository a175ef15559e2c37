import type { Command } from "./topology.js";

/** Where a program's parts are, on this machine or in an image. */
export interface ProgramPaths {
  executable(name: string): string;
  classPath?: string;
  javaFlags?: string[];
}

/** A killed Postgres would leave files in /dev/shm, and its socket in a folder of the machine's. */
const POSTGRES_KEEPS_TO_ITS_FOLDER = ["-c", "dynamic_shared_memory_type=mmap", "-c", "unix_socket_directories="];

export const EVERY_JVM_FLAGS = [
  // A killed JVM would leave its counters in /tmp.
  "-XX:-UsePerfData",
  // Pools of threads and buffers would grow with the cores, and our limits on memory don't.
  "-XX:ActiveProcessorCount=2",
  // OpenTelemetry runs every detector on the class path even while it is off, and some ask a cloud's metadata service.
  "-Dotel.java.enabled.resource.providers=io.opentelemetry.sdk.autoconfigure.EnvironmentResourceProvider",
];

export function argvOf(command: Command, program: ProgramPaths, temporaryFolder: string): string[] {
  if ("script" in command) return ["/bin/sh", "-c", command.script, "sh", ...command.args];
  if ("executable" in command) {
    const extra = command.executable === "postgres" ? POSTGRES_KEEPS_TO_ITS_FOLDER : [];
    return [program.executable(command.executable), ...command.args, ...extra];
  }
  return [
    program.executable("java"),
    ...EVERY_JVM_FLAGS,
    // A killed JVM would leave the native libraries that it unpacked in /tmp.
    `-Djava.io.tmpdir=${temporaryFolder}`,
    ...(program.javaFlags ?? []),
    ...(command.flags ?? []),
    ...(program.classPath ? ["-cp", program.classPath] : []),
    command.java,
    ...command.args,
  ];
}
