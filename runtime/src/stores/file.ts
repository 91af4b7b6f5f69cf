import { stat } from "node:fs/promises";
import path from "node:path";
import { toPath } from "../files/durable.ts";
import { HASH, KeyFiles, namesIn, SHARDS, type FileEntry } from "./file-layout.ts";
import { lastingEntries } from "./file-scan.ts";
import type { Store, StoreEntry } from "./store.ts";

const SWEEP_EVERY_MS = 10_000;
/** Younger leftovers probably belong to a live writer, who would have to start again. */
const LEFTOVER_AGE_MS = 60 * 60_000;

/** A store for several processes on one machine, in a folder on a local disk. The folder is made when needed. */
export function fileStore(folder: string | URL): Store {
  const root = toPath("The folder of fileStore", folder);
  let nextShard: number | undefined;
  let sweptAt = -Infinity;

  /** Writers take turns to clear one shard of expired entries, so the folder needs no cleaning job. */
  function sweepSometimes(hash: string): void {
    if (performance.now() - sweptAt < SWEEP_EVERY_MS) return;
    sweptAt = Infinity;
    nextShard ??= parseInt(hash.slice(0, 2), 16);
    sweep(root, SHARDS[nextShard++ % SHARDS.length] as string)
      .catch(() => {})
      .finally(() => (sweptAt = performance.now()));
  }

  return {
    async get(key) {
      return live((await new KeyFiles(root, KeyFiles.hash(key)).read())?.entry);
    },

    async swap(key, expected, next) {
      const hash = KeyFiles.hash(key);
      const files = new KeyFiles(root, hash);
      for (;;) {
        const current = await files.read();
        const found = live(current?.entry);
        if ((found?.revision ?? null) !== expected) return found;
        if (!next) {
          if (!current || (await files.remove(current.head))) return null;
          continue;
        }
        const { revision, data, ttlMs } = next;
        const writtenAt = Date.now();
        const expiresAt = ttlMs === null ? null : writtenAt + ttlMs;
        const entry: FileEntry = { format: 1, key, revision, data, writtenAt, expiresAt };
        if (await (current ? files.replace(current.head, entry) : files.create(entry))) {
          sweepSometimes(hash);
          return next;
        }
      }
    },

    listLasting: (onProgress) => lastingEntries(root, onProgress),
  };
}

function live(entry: FileEntry | undefined): StoreEntry | null {
  const readAt = Date.now();
  if (!entry || (entry.expiresAt ?? Infinity) <= readAt) return null;
  return { revision: entry.revision, data: entry.data, writtenAt: entry.writtenAt, readAt };
}

async function sweep(root: string, shard: string): Promise<void> {
  for (const name of await namesIn(root, shard)) await sweepOne(root, shard, name).catch(() => {});
}

async function sweepOne(root: string, shard: string, name: string): Promise<void> {
  const [hash = "", from, to] = name.split(".");
  if (!HASH.test(hash)) return;
  const files = new KeyFiles(root, hash);
  if (name === hash) {
    const current = await files.read();
    if (current && !live(current.entry)) await files.remove(current.head);
  } else if (Date.now() - (await stat(path.join(root, shard, name))).mtimeMs > LEFTOVER_AGE_MS) {
    await files.removeLeftover(`${from}.${to}`);
  }
}
