#!/usr/bin/env node
// Exit code 1 means that a case failed, so no error may end with it, even one that stops our own modules from loading.
// That is why nothing is imported before this.
process.on("uncaughtException", (error: unknown) => {
  process.stderr.write(`brokerproof: ${String(error).replace(/[\s\p{Cc}]+/gu, " ")}\n`);
  process.exit(3);
});

// A module of the user's, such as a config file, can end the process, or wait for something that never comes.
function leftEarly(code: number): void {
  if (code !== 3) process.stderr.write("brokerproof: The process ended before the command had finished.\n");
  process.exitCode = 3;
}
process.on("exit", leftEarly);

const { main } = await import("../harness/cli/main.js");
await main(process.argv.slice(2), () => import("../suites/index.js"));
process.off("exit", leftEarly);
