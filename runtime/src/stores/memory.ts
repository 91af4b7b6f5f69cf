import type { Store, StoreEntry } from "./store.ts";

interface Kept {
  revision: string;
  data: string;
  writtenAt: number;
  expiresAt: number;
}

const SMALLEST_SWEEP = 1000;

/** A store for one process. Everything in it is lost when the process ends. */
export function memoryStore(): Store {
  const entries = new Map<string, Kept>();
  let sweepAtSize = SMALLEST_SWEEP;

  function read(key: string, now: number): StoreEntry | null {
    const kept = entries.get(key);
    if (!kept || kept.expiresAt <= now) return null;
    return { revision: kept.revision, data: kept.data, writtenAt: kept.writtenAt, readAt: now };
  }

  function sweep(now: number): void {
    for (const [key, { expiresAt }] of entries) if (expiresAt <= now) entries.delete(key);
    sweepAtSize = Math.max(SMALLEST_SWEEP, entries.size * 2);
  }

  return {
    async get(key) {
      return read(key, Date.now());
    },

    async swap(key, expected, next) {
      const now = Date.now();
      const current = read(key, now);
      if ((current?.revision ?? null) !== expected) return current;
      if (next) {
        const { revision, data, ttlMs } = next;
        entries.set(flat(key), {
          revision: flat(revision),
          data: flat(data),
          writtenAt: now,
          expiresAt: now + (ttlMs ?? Infinity),
        });
      } else {
        entries.delete(key);
      }
      if (entries.size >= sweepAtSize) sweep(now);
      return read(key, now);
    },

    async *listLasting() {
      for (const [key, { expiresAt, ...entry }] of entries) {
        if (expiresAt === Infinity) yield { key, ...entry, readAt: Date.now() };
      }
    },
  };
}

/** V8 keeps a string that was built with `+` as a tree of its pieces, at many times its size. `join` makes one piece. */
function flat(text: string): string {
  return [text.slice(0, 1), text.slice(1)].join("");
}
