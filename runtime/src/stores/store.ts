import { check, isObject } from "../core/arguments.ts";

export interface StoreWrite {
  /** Text with no spaces, which no other write has. */
  revision: string;
  /** JSON text, to be returned as it is. */
  data: string;
  /** How long until the entry counts as absent, by the store's clock. Null: never. */
  ttlMs: number | null;
  /** An effect or a locked act starts once this write is acknowledged. A store that could lose it throws StoreError. */
  isClaim?: boolean;
}

export interface StoreContent {
  revision: string;
  data: string;
}

export interface StoreEntry extends StoreContent {
  /** When it was written, in milliseconds since 1970 by the store's clock. */
  writtenAt: number;
  /** When it was read, by the same clock. */
  readAt: number;
}

/** All that the guards need from a database. `surefoot-runtime/conformance` tests an implementation. */
export interface Store {
  get(key: string): Promise<StoreEntry | null>;
  /**
   * Atomically and durably: if the key's revision is `expected` (null: there is no entry), writes `next` (null:
   * deletes). Either way it returns what the key then holds. It need not tell the time, which can be costly.
   */
  swap(key: string, expected: string | null, next: StoreWrite | null): Promise<StoreContent | null>;
  /**
   * Every entry that has no expiry, in any order. One may come twice. A store that searches long between two entries
   * calls `onProgress`, so that it is not taken for silent.
   */
  listLasting(onProgress?: () => void): AsyncIterable<StoreEntry & { key: string }>;
}

export function checkStore(store: unknown): void {
  const valid =
    isObject(store) &&
    typeof store.get === "function" &&
    typeof store.swap === "function" &&
    typeof store.listLasting === "function";
  check(valid, "store", "made by memoryStore, fileStore, postgresStore or redisStore, or be a Store", store);
}

/** For a choice that rests on the environment, which a program may load after its imports. */
export function chosenOnFirstUse(choose: () => Store): Store {
  let chosen: Store | undefined;
  function store(): Store {
    const found = chosen ?? choose();
    checkStore(found);
    return (chosen = found);
  }
  return {
    get: async (key) => await store().get(key),
    swap: async (key, expected, next) => await store().swap(key, expected, next),
    listLasting: (onProgress) => store().listLasting(onProgress),
  };
}
