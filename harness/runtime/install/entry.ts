import { createHash, randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { link, mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { z } from "zod";
import { messageOf, UsageError } from "../../support/errors.js";
import type { Progress } from "../../support/progress.js";
import { installSignal } from "./abandon.js";
import { entriesFolder } from "./cache.js";
import { describeFiles, filesSchema, isIntact } from "./integrity.js";

/** One installed thing in the cache. */
export interface CacheEntry {
  folder: string;
  /** Where it came from. */
  source: string;
}

export interface EntryRecipe {
  name: string;
  title: string;
  /** Fills an empty folder, which keeps its path, and says from where. */
  build(folder: string): Promise<string>;
}

const manifestSchema = z.object({
  attempt: z.string(),
  source: z.string(),
  files: filesSchema,
});
const STALE_LOCK_MS = 4000;
const LOCK_POLL_MS = 100;

/** For an entry's name, so that a change in the text makes a new entry. */
export const fingerprint = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 8);

const manifestPath = (name: string): string => join(entriesFolder(), `${name}.json`);

/** The entry, if it is complete and no file has changed. */
export function findEntry(name: string): CacheEntry | undefined {
  try {
    const { attempt, source, files } = manifestSchema.parse(JSON.parse(readFileSync(manifestPath(name), "utf8")));
    const folder = join(entriesFolder(), attempt);
    return isIntact(folder, files) ? { folder, source } : undefined;
  } catch {
    return undefined;
  }
}

export async function ensureEntry(recipe: EntryRecipe, progress: Progress): Promise<CacheEntry> {
  return (
    findEntry(recipe.name) ??
    progress(recipe.title, async () => {
      const release = await lockEntry(recipe.name);
      try {
        return findEntry(recipe.name) ?? (await install(recipe));
      } finally {
        await release().catch(() => undefined);
      }
    })
  );
}

/** The lock only saves work: `install` stays correct if a stalled holder loses it. */
async function lockEntry(name: string): Promise<() => Promise<void>> {
  const folder = entriesFolder();
  for (;;) {
    try {
      await mkdir(folder, { recursive: true });
      return await lock(join(folder, name), {
        realpath: false,
        stale: STALE_LOCK_MS,
        update: STALE_LOCK_MS / 4,
        onCompromised: () => undefined,
      });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") {
        throw new UsageError(
          `Can't write to the cache (${messageOf(error)}). Set BROKERPROOF_CACHE to another folder.`,
        );
      }
      // After the clock has stepped back, or a cache was restored, a dead holder's lock would look fresh for hours.
      const held = join(folder, `${name}.lock`);
      const touchedAt = statSync(held, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (touchedAt > Date.now() + STALE_LOCK_MS) await rm(held, { recursive: true, force: true });
      await delay(LOCK_POLL_MS, undefined, { signal: installSignal() });
    }
  }
}

/** Each attempt has a folder of its own, and counts only once its manifest is linked into place. */
async function install(recipe: EntryRecipe): Promise<CacheEntry> {
  const attempt = `${recipe.name}@${randomBytes(4).toString("hex")}`;
  const folder = join(entriesFolder(), attempt);
  await rm(manifestPath(recipe.name), { recursive: true, force: true });
  await mkdir(folder);
  try {
    const source = await recipe.build(folder);
    const draft = join(folder, "manifest.json");
    await writeFile(draft, JSON.stringify({ attempt, source, files: await describeFiles(folder) }));
    await link(draft, manifestPath(recipe.name));
    await removeAttempts(recipe.name, attempt);
    return { folder, source };
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    const rivals = findEntry(recipe.name);
    if (rivals) return rivals;
    throw error;
  }
}

async function removeAttempts(name: string, kept: string): Promise<void> {
  for (const other of await readdir(entriesFolder())) {
    if (!other.startsWith(`${name}@`) || other === kept) continue;
    await rm(join(entriesFolder(), other), { recursive: true, force: true }).catch(() => undefined);
  }
}
