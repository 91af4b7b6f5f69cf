import { checkObject, checkText } from "../core/arguments.ts";
import { randomId } from "../core/crypto.ts";
import { errorMessage } from "../core/error-text.ts";
import { StoreError } from "../core/errors.ts";
import { warn } from "../core/warn.ts";
import type { JsonValue } from "../results/json-value.ts";
import { resolveStore, withinStoreTimeout } from "../stores/access.ts";
import type { Store, StoreEntry, StoreWrite } from "../stores/store.ts";
import { checkFinding, type Finding } from "./intent.ts";
import { doubtAbout, readRecord, RECORD_PREFIX, writeRecord, type EffectRecord } from "./record.ts";
import { done } from "./verdict.ts";

/** An intent whose effect may or may not have happened. */
export interface UnknownEffect {
  /** The key that the effect was given. */
  key: string;
  action: string;
  scope: string | null;
  reason: string;
  attempts: number;
  /** When the first attempt began (ISO 8601, by the store's clock). */
  startedAt: string;
  /** The last sign of life. */
  lastSeenAt: string;
  /** Only with `keepParams`. */
  params?: JsonValue;
}

interface Options {
  store?: Store | undefined;
}

/** Every intent that waits to be settled, oldest first. */
export async function listUnknown(options: Options = {}): Promise<UnknownEffect[]> {
  const next = lastingReader(resolveStore("listUnknown", storeOption(options)));
  const found = new Map<string, UnknownEffect>();
  for (;;) {
    const step = await next();
    if (step.done) return [...found.values()].sort((a, b) => a.startedAt.localeCompare(b.startedAt));
    const entry = step.value;
    if (!entry.key.startsWith(RECORD_PREFIX)) continue;
    const key = entry.key.slice(RECORD_PREFIX.length);
    try {
      const record = readRecord(key, entry);
      const reason = doubtAbout(record, entry);
      if (reason === undefined) continue;
      const { action, scope, attempts, params } = record;
      const startedAt = new Date(record.startedAt).toISOString();
      const lastSeenAt = new Date(entry.writtenAt).toISOString();
      found.set(key, {
        key,
        action,
        scope,
        reason,
        attempts,
        startedAt,
        lastSeenAt,
        ...(params !== undefined && { params }),
      });
    } catch (error) {
      // One unreadable record must not hide the others.
      warn(errorMessage(error));
    }
  }
}

/**
 * Records what a person found out. `{ applied: true, value }` makes repeats return `value`; `{ applied: false }` lets
 * the intent run again. Given an item of `listUnknown` and not a key, it refuses if an attempt has been active since.
 */
export async function settleUnknown(
  effect: string | UnknownEffect,
  finding: Finding,
  options: Options = {},
): Promise<void> {
  const key: unknown = typeof effect === "string" ? effect : effect?.key;
  checkText("The key to settle", key);
  checkFinding("The finding", finding);
  const store = resolveStore("settleUnknown", storeOption(options));
  const refusal = (why: string): Error =>
    new Error(`${key} was not settled, because ${why}. Call listUnknown to see what needs settling now.`);

  const entry = await reach(store.get(RECORD_PREFIX + key));
  if (!entry) throw refusal("this store has no such record");
  const record = readRecord(key, entry);
  if (doubtAbout(record, entry) === undefined) throw refusal(`it is ${record.state}, not unknown`);
  const asListed = (listed: UnknownEffect): boolean =>
    listed.attempts === record.attempts && Date.parse(listed.lastSeenAt) === entry.writtenAt;
  if (typeof effect !== "string" && !asListed(effect)) throw refusal("an attempt was active after it was listed");
  const write = await settlement(record, finding);
  const written = await reach(store.swap(RECORD_PREFIX + key, entry.revision, write));
  if (written?.revision !== write.revision) throw refusal("it changed meanwhile");
}

/** The new token shuts out the old owner, should it wake. */
export async function settlement(record: EffectRecord, finding: Finding): Promise<StoreWrite> {
  const verdict = finding.applied ? await done(record, finding.value) : { state: "failed" as const };
  const owner = randomId();
  return writeRecord(record, owner, { owner, ...verdict });
}

/** Reads a store's lasting entries. The timeout is for a silent store, and not for a long search. */
function lastingReader(store: Store): () => Promise<IteratorResult<StoreEntry & { key: string }>> {
  let progress = 0;
  const entries = store.listLasting(() => progress++)[Symbol.asyncIterator]();
  return async () => {
    for (const step = entries.next(); ;) {
      const before = progress;
      try {
        return await reach(step);
      } catch (error) {
        if (progress === before) throw error;
      }
    }
  };
}

function storeOption(options: Options): Store | undefined {
  checkObject("options", options);
  // Reading the configured store in its place would report that nothing is unknown.
  if ("swap" in options) throw new TypeError("Pass the store as an option: { store }.");
  return options.store;
}

async function reach<T>(work: Promise<T>): Promise<T> {
  try {
    return await withinStoreTimeout(work);
  } catch (cause) {
    throw new StoreError(`The store failed: ${errorMessage(cause)}. When it works again, call listUnknown.`, { cause });
  }
}
