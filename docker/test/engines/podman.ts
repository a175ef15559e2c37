import { execa } from "execa";
import { chown, mkdir, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installFromConda } from "../../../harness/runtime/install/conda.js";
import { unpackFromDebian } from "../../../harness/runtime/install/debian.js";
import { ensureEntry } from "../../../harness/runtime/install/entry.js";
import { NOBODY } from "../../../harness/runtime/local/unprivileged.js";
import { cgroupOf, startDaemon, type SealedEngine } from "./sealed-engine.js";

/** Root's cache is closed to the engine's user, so its folders are mounted here. */
const [DATA, HOME] = ["/run/podman-data", "/run/podman-home"];
/** Not in /run, which Podman hides from its network's helpers. */
const PROGRAMS = join(tmpdir(), "podman");
const SOCKET = `${HOME}/engine.sock`;
const CGROUP = `/sys/fs/cgroup/${cgroupOf("podman")}`;

/** There is no systemd, journal or firewall to talk to, and the control group may have no controllers. */
const FILES = {
  "containers.conf": `[containers]
pids_limit = 0
log_driver = "k8s-file"
seccomp_profile = "${PROGRAMS}/share/containers/seccomp.json"
[network]
default_rootless_network_cmd = "slirp4netns"
firewall_driver = "none"
network_backend = "netavark"
network_config_dir = "${HOME}/networks"
[engine]
hooks_dir = []
cgroup_manager = "cgroupfs"
events_logger = "file"
runtime = "runc"
conmon_path = ["${PROGRAMS}/bin/conmon"]
helper_binaries_dir = ["${PROGRAMS}/bin", "${PROGRAMS}/lib/podman", "${PROGRAMS}/libexec/podman", "/usr/lib/podman"]
image_copy_tmp_dir = "${DATA}"
[engine.runtimes]
runc = ["/usr/sbin/runc"]
`,
  "storage.conf": `[storage]\ndriver = "overlay"\ngraphroot = "${DATA}/storage"\nrunroot = "${HOME}/storage"\n`,
  "registries.conf": '[[registry]]\nlocation = "127.0.0.1"\ninsecure = true\n',
  "policy.json": JSON.stringify({ default: [{ type: "insecureAcceptAnything" }] }),
};

async function bindAt(source: string, target: string): Promise<void> {
  await mkdir(target);
  await execa("mount", ["--bind", source, target]);
}

/** What a system's set-up gives a user of Podman: a range of ids, the programs that map them, and a control group. */
async function entitleUser(root: string): Promise<void> {
  await writeFile("/run/subids", `${NOBODY.uid}:200000:65536\n`);
  for (const file of ["/etc/subuid", "/etc/subgid"]) await execa("mount", ["--bind", "/run/subids", file]);
  await execa("mount", ["-t", "overlay", "-o", "lowerdir=debian/usr:/usr", "overlay", "/usr"], { cwd: root });
  // Only the second version of control groups lets an ordinary user freeze a container.
  await execa("mount", ["-t", "cgroup2", "cgroup2", "/sys/fs/cgroup"]);
  await mkdir(`${CGROUP}/service`, { recursive: true });
  await execa("chown", ["-R", `${NOBODY.uid}:${NOBODY.gid}`, CGROUP]);
}

/** Rootless, as Podman's own virtual machine on a Mac runs it. */
export const PODMAN: SealedEngine = {
  name: "podman",
  dataName: "podman-data",
  async install(progress) {
    const build = async (folder: string): Promise<string> => {
      await installFromConda(join(folder, "conda"), ["podman=5"]);
      // conda-forge's runc finds its libraries only where it was installed.
      await unpackFromDebian(join(folder, "debian"), () => ["uidmap", "iproute2", "runc", "aardvark-dns"]);
      return "conda-forge";
    };
    return (await ensureEntry({ name: "rootless-podman", title: "Installing Podman", build }, progress)).folder;
  },
  async start(root, data) {
    await bindAt(join(root, "conda"), PROGRAMS);
    await bindAt(data, DATA);
    await entitleUser(root);
    const config = `${HOME}/.config/containers`;
    await mkdir(config, { recursive: true });
    for (const [name, text] of Object.entries(FILES)) await writeFile(join(config, name), text);
    await execa("chown", ["-R", `${NOBODY.uid}:${NOBODY.gid}`, HOME]);
    await chown(DATA, NOBODY.uid, NOBODY.gid);

    const env = [`HOME=${HOME}`, `XDG_RUNTIME_DIR=${HOME}`, `PATH=${PROGRAMS}/bin:/usr/bin:/usr/sbin`];
    const inGroup = ["-c", `echo $$ > ${CGROUP}/service/cgroup.procs && exec "$@"`, "sh"];
    const asUser = ["setpriv", `--reuid=${NOBODY.uid}`, `--regid=${NOBODY.gid}`, "--clear-groups", "env", "-i", ...env];
    const service = ["podman", "system", "service", "--time=0", `unix://${SOCKET}`];
    return { socket: SOCKET, daemons: [startDaemon("sh", [...inGroup, ...asUser, ...service], {})] };
  },
};
