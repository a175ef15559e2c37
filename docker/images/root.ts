import { execa } from "execa";
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { copyFile, mkdir, symlink } from "node:fs/promises";
import { dirname, join, normalize } from "node:path";

/** The files of an image, picked from this machine's. Nothing is copied until `writeTo`. */
export class Root {
  /** Path in the image to path here. */
  readonly #files = new Map<string, string>();
  readonly #links = new Map<string, string>();

  constructor(readonly libraryPath = "") {}

  /** Adds a file or a folder, following links, unless it doesn't exist or `skip` matches its path in the image. */
  add(source: string, { at = source, skip }: { at?: string; skip?: RegExp } = {}, parents: string[] = []): this {
    if (skip?.test(at) || !existsSync(source)) return this;
    const real = realpathSync(source);
    if (statSync(real).isFile()) this.#files.set(normalize(at), real);
    else if (!parents.includes(real)) {
      for (const name of readdirSync(real))
        this.add(join(real, name), { at: join(at, name), skip }, [...parents, real]);
    }
    return this;
  }

  /** Adds a program where it is, since it may find its other parts from there, and puts it on the PATH. */
  addCommand(name: string, path: string): this {
    const real = realpathSync(path);
    const onPath = `/usr/local/bin/${name}`;
    if (real !== onPath) this.#links.set(onPath, real);
    return this.add(real);
  }

  addLink(at: string, target: string): this {
    this.#links.set(at, target);
    return this;
  }

  /** Adds the shared libraries that the programs and libraries so far would load. */
  async addLibraries(): Promise<this> {
    const loadable = [...this.#files].filter(([at]) => /\/s?bin\/[^/]+$|\.so$/.test(at)).map(([, source]) => source);
    const env = { LD_LIBRARY_PATH: this.libraryPath, LC_ALL: "C" };
    // It fails for the scripts among them, and still lists the rest.
    const { stdout } = await execa("ldd", loadable, { env, reject: false });
    for (const [, library = ""] of stdout.matchAll(/^\t(?:.* => )?(\/.*) \(0x/gm)) this.add(library);
    return this;
  }

  /** Adds these from the folder of the C library, which must be here already. */
  addSystemLibraries(names: string[]): this {
    for (const libc of [...this.#files.keys()].filter((at) => at.endsWith("/libc.so.6"))) {
      for (const name of names) this.add(join(dirname(libc), name));
    }
    return this;
  }

  /** Changes whenever the image would. */
  describe(): string {
    const files = [...this.#files].map(([at, source]) => [at, statSync(source).size, statSync(source).mtimeMs]);
    return JSON.stringify([files, [...this.#links], this.libraryPath]);
  }

  async writeTo(folder: string): Promise<void> {
    const place = async (at: string): Promise<string> => {
      await mkdir(dirname(join(folder, at)), { recursive: true });
      return join(folder, at);
    };
    for (const [at, source] of this.#files) await copyFile(source, await place(at));
    for (const [at, target] of this.#links) await symlink(target, await place(at));
    await execa("chmod", ["-R", "u+w,a+rX,ug-s", folder]);
  }
}
