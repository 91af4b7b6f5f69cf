// Finds the file store's lasting entries among many that expire. There is no index, so it looks at every entry.
// It reads synchronously, which is much cheaper, in slices between which the event loop runs.
import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { errorMessage } from "../core/error-text.ts";
import { warn } from "../core/warn.ts";
import { hasCode } from "../files/durable.ts";
import { HASH, KeyFiles, namesIn, parseEntry, SHARDS, type FileEntry } from "./file-layout.ts";
import type { Store } from "./store.ts";

const SLICE_MS = 5;
const START = '{"format":1,';
const EXPIRING_END = /,"expiresAt":\d+}$/;
const END_BYTES = 40;
const HASH_LENGTH = 64;

export async function* lastingEntries(root: string, onProgress?: () => void): ReturnType<Store["listLasting"]> {
  const buffer = Buffer.allocUnsafe(16_384);
  let sliceStart = performance.now();
  for (const shard of SHARDS) {
    const names = await namesIn(root, shard);
    const folder = path.join(root, shard) + path.sep;
    const heads = headsIn(names);
    for (const hash of names.filter((name) => name.length === HASH_LENGTH && HASH.test(name))) {
      if (performance.now() - sliceStart > SLICE_MS) {
        onProgress?.();
        await nextTurn();
        sliceStart = performance.now();
      }
      const head = heads.get(hash);
      const glimpsed = head ? glimpse(folder + hash, head, buffer) : undefined;
      if (glimpsed === "expires") continue;
      const entry = glimpsed ?? (await readCarefully(root, hash));
      if (entry?.expiresAt !== null) continue;
      const { key, revision, data, writtenAt } = entry;
      yield { key, revision, data, writtenAt, readAt: Date.now() };
    }
  }
}

/** For each key, the head that its entry file is named after. Null where it has several: a write is unfinished. */
function headsIn(names: string[]): Map<string, string | null> {
  const heads = new Map<string, string | null>();
  for (const name of names) {
    if (!name.endsWith(".json")) continue;
    const hash = name.slice(0, HASH_LENGTH);
    heads.set(hash, heads.has(hash) ? null : name.slice(HASH_LENGTH + 1, -".json".length));
  }
  return heads;
}

/** Undefined when anything is out of the ordinary. */
function glimpse(keyFolder: string, head: string, buffer: Buffer): FileEntry | "expires" | undefined {
  const file = `${keyFolder}.${head}.json`;
  let handle: number | undefined;
  try {
    handle = openSync(file, "r");
    const length = readSync(handle, buffer, 0, buffer.length, 0);
    const isWhole = length < buffer.length;
    if (!isWhole) readSync(handle, buffer, length - END_BYTES, END_BYTES, fstatSync(handle).size - END_BYTES);
    const end = buffer.toString("latin1", Math.max(length - END_BYTES, 0), length);
    if (EXPIRING_END.test(end) && buffer.toString("latin1", 0, START.length) === START) return "expires";
    if (!existsSync(keyFolder + path.sep + head)) return undefined;
    return parseEntry(file, isWhole ? buffer.toString("utf8", 0, length) : readFileSync(file, "utf8"));
  } catch {
    return undefined;
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}

async function readCarefully(root: string, hash: string): Promise<FileEntry | undefined> {
  try {
    return (await new KeyFiles(root, hash).read())?.entry;
  } catch (error) {
    // One damaged entry must not hide the others, but a failing disk must not look like an empty one.
    if (!hasCode(error, "ENOENT", undefined)) throw error;
    warn(errorMessage(error));
    return undefined;
  }
}
