import { z } from "zod";
import { ensureEntry, findEntry } from "../../../runtime/install/entry.js";
import { oncePerCache } from "../../../runtime/install/once.js";
import { run } from "../../../runtime/install/run.js";
import { isAtLeast } from "../../../runtime/install/versions.js";
import type { Installable } from "../../../runtime/program.js";
import { messageOf, UsageError } from "../../../support/errors.js";
import { packagePath } from "../../../support/package.js";
import type { DriverProgram } from "../../protocol.js";
import type { Library } from "../library.js";
import { oncePerVersion } from "../per-version.js";

const OLDEST_PYTHON = "3.11";
const HOW_TO_GET_PYTHON = `it needs Python ${OLDEST_PYTHON} or later with pip, as python3 on the PATH: apt-get install python3-pip, or brew install python`;

/** `python3` may be a version manager's shim, which would choose otherwise in a driver's bare environment. */
const DESCRIBE_PYTHON = `
import importlib.util, json, platform, sys, sysconfig
if importlib.util.find_spec("pip"):
    abi = sysconfig.get_config_var("SOABI")
    print(json.dumps({"path": sys.executable, "version": platform.python_version(), "abi": abi}))`;

const pythonSchema = z.object({
  path: z.string(),
  version: z.string().refine((version) => isAtLeast(version, OLDEST_PYTHON)),
  abi: z.string(),
});
type Python = z.infer<typeof pythonSchema>;

let found: Promise<Python | undefined> | undefined;

const findPython = () =>
  (found ??= run("python3", ["-I", "-B", "-c", DESCRIBE_PYTHON])
    .then((output) => pythonSchema.parse(JSON.parse(output)))
    .catch(() => undefined));

function driverOn(packageName: string, version: string, script: string): Installable<DriverProgram> {
  const title = `${packageName} ${version}`;
  const entryName = ({ abi }: Python) => `pypi-${packageName}-${version}-${abi}-${process.arch}`;

  async function pipInstall({ path }: Python, folder: string): Promise<string> {
    const flags = ["--quiet", "--disable-pip-version-check", "--no-user", "--only-binary=:all:", "--target", folder];
    await run(path, ["-m", "pip", "install", ...flags, `${packageName}==${version}`], { cwd: folder }).catch(
      (error: unknown) => {
        throw new UsageError(`Can't install ${title} from PyPI. ${messageOf(error)}`);
      },
    );
    return "PyPI";
  }

  return {
    name: packageName,
    title,
    install: oncePerCache(async (progress) => {
      const python = await findPython();
      if (!python) throw new UsageError(`Can't install ${title}, since ${HOW_TO_GET_PYTHON}`);
      const build = (folder: string) => pipInstall(python, folder);
      const { folder } = await ensureEntry({ name: entryName(python), title: `Installing ${title}`, build }, progress);
      // -B writes no bytecode into the cache or the package, and -S hides the machine's own packages.
      const command = [python.path, "-B", "-S", packagePath("fixtures", "drivers", "python", script)] as const;
      return { command, env: { PYTHONPATH: folder } };
    }),
    async inspect() {
      const python = await findPython();
      if (!python) return { state: "missing", how: HOW_TO_GET_PYTHON };
      const entry = findEntry(entryName(python));
      return entry
        ? { state: "installed", version, source: entry.source, path: entry.folder }
        : { state: "installable", how: `${version}, from PyPI` };
    },
  };
}

/** The script is in fixtures/drivers/python. */
export const fromPyPi = (packageName: string, script: string): Pick<Library, "packageName" | "driver"> => ({
  packageName,
  driver: oncePerVersion((version) => driverOn(packageName, version, script)),
});
