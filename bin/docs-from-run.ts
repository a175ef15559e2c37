// npm run docs:run -- RUN_FOLDER
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { librariesDoc } from "../harness/report/libraries-doc.js";
import { matrixDoc } from "../harness/report/matrix-doc.js";
import { EXIT_CODES } from "../harness/runner/result.js";
import { readRunResult } from "../harness/runner/stored-run.js";
import { UsageError } from "../harness/support/errors.js";
import { packagePath } from "../harness/support/package.js";

try {
  const [folder] = process.argv.slice(2);
  if (folder === undefined) throw new UsageError("Usage: npm run docs:run -- RUN_FOLDER");
  const run = await readRunResult(resolve(process.env.INIT_CWD ?? "", folder));
  const [page, write] = run.command === "clients" ? ["libraries.md", librariesDoc] : ["matrix.md", matrixDoc];
  await writeFile(packagePath("docs", page), write(run));
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  console.error(error.message);
  process.exitCode = EXIT_CODES.usage;
}
