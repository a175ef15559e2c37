import { printedVersion, type Wanted } from "./locate.js";

export const goFrom = (minimum: string): Wanted => ({
  minimum,
  executables: ["go"],
  folders: ["usr/local/go/bin", "usr/lib/go-*/bin"],
  version: printedVersion("version", /go version go([\d.]+)/),
});

/** The user's proxy and caches apply, but not a target, a root or a workspace meant for other work. */
export const GO_BUILD_ENV = { CGO_ENABLED: "0", GO111MODULE: "on", GOOS: "", GOARCH: "", GOROOT: "", GOWORK: "off" };
