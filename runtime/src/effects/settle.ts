import { checkObject, checkText } from "../core/arguments.ts";
import { randomId } from "../core/crypto.ts";
import { errorMessage } from "../core/error-text.ts";
import { StoreError } from "../core/errors.ts";
import { warn } from "../core/warn.ts";
import type { JsonValue } from "../results/json-value.ts";
import { resolveStore, withinStoreTimeout } from "../stores/access.ts";
import type { Store, StoreEntry, StoreWrite } from "../stores/store.ts";
import { checkFinding, type Finding } from "./intent.ts";
import {
  doubtAbout,
  parseRecord,
  readRecord,
  RECORD_PREFIX,
  sentKey,
  writeRecord,
  type EffectRecord,
} from "./record.ts";
import { done } from "./verdict.ts";

/** An intent whose effect may or may not have happened. */
export interface UnknownEffect {
  /** The record's key, which the effect was given unless there is a `sentKey`. */
  key: string;
  /** The key of a step that was tried again after a refusal. */
  sentKey?: string;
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
  const found = new Map<string, UnknownEffect>();
  await forEachLasting(resolveStore("listUnknown", storeOption(options)), (entry) => {
    if (!entry.key.startsWith(RECORD_PREFIX)) return;
    try {
      const effect = asUnknown(entry.key.slice(RECORD_PREFIX.length), entry);
      if (effect) found.set(effect.key, effect);
    } catch (error) {
      // One unreadable record must not hide the others.
      warn(errorMessage(error));
    }
  });
  return [...found.values()].sort((a, b) => a.startedAt.localeCompare(b.startedAt));
}

function asUnknown(key: string, entry: StoreEntry): UnknownEffect | undefined {
  const record = parseRecord(key, entry);
  const reason = doubtAbout(record, entry);
  if (reason === undefined) return undefined;
  const { action, scope, attempts, params } = record;
  const startedAt = new Date(record.startedAt ?? entry.writtenAt).toISOString();
  const lastSeenAt = new Date(entry.writtenAt).toISOString();
  const optional = {
    ...(params !== undefined && { params }),
    ...(!!record.spentKeys && { sentKey: sentKey(key, record) }),
  };
  return { key, action, scope, reason, attempts, startedAt, lastSeenAt, ...optional };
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
  const verdict = finding.applied ? await done(record, finding.value) : { state: "failed" as const, spendsKey: true };
  const owner = randomId();
  return writeRecord(record, owner, { owner, ...verdict });
}

/** The timeout is for a silent store, and not for a long search. */
async function forEachLasting(store: Store, visit: (entry: StoreEntry & { key: string }) => void): Promise<void> {
  let [progress, givenUp] = [0, false];
  const search = (async () => {
    for await (const entry of store.listLasting(() => progress++)) {
      if (givenUp) return;
      progress++;
      visit(entry);
    }
  })();
  for (;;) {
    const before = progress;
    try {
      return await reach(search);
    } catch (error) {
      givenUp = progress === before;
      if (givenUp) throw error;
    }
  }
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
