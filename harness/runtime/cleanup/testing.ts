/** A folder that macOS lacks too, and that no checkout can be in. */
const TOOLS = "/sys/fs";

/** Linux's `ps` reads /proc, as that of macOS doesn't, so it alone gets to see it. */
const SEEING_PS = `#!/bin/sh\nexec /usr/bin/unshare --mount-proc ${TOOLS}/ps "$@"`;

const HIDE_PROC = `set -e
mount -t tmpfs tmpfs ${TOOLS}
cp /bin/ps ${TOOLS}/ps
printf '%s\\n' "$0" > ${TOOLS}/seeing-ps
chmod +x ${TOOLS}/seeing-ps
mount --bind ${TOOLS}/seeing-ps /bin/ps
mount -t tmpfs tmpfs /proc
exec "$@"`;

/** The command, so that it and all that it starts find /proc empty, as on macOS. It takes root. */
export const withoutProc = (command: string[]): [string, string[]] => [
  "unshare",
  ["--mount", "/bin/sh", "-c", HIDE_PROC, SEEING_PS, ...command],
];
