// How the guards reach a store: which one, for how long, and what an outage looks like.
import { randomId } from "../core/crypto.ts";
import { errorMessage } from "../core/error-text.ts";
import { StoreError } from "../core/errors.ts";
import { processWide, setAside } from "../core/process-wide.ts";
import { settings } from "../core/settings.ts";
import { backoff, stopwatch, within } from "../core/timing.ts";
import { warnOnce } from "../core/warn.ts";
import { memoryStore } from "./memory.ts";
import { checkStore, type Store, type StoreWrite } from "./store.ts";

export const DEFAULT_LEASE_MS = 30_000;
export const DEFAULT_WAIT_MS = 5 * 60_000;
const DEFAULT_STORE_TIMEOUT_MS = 10_000;
const DEFAULT_STORE = "memory-store.v1";

export function resolveStore(explicit: Store | undefined): Store {
  if (explicit !== undefined) checkStore(explicit);
  const store = explicit ?? settings().store;
  if (store) return store;
  warnOnce(
    "memory store",
    "No store is configured, so the guards protect this process only, and forget everything when it ends. " +
      "Call configure({ store }) with fileStore, postgresStore or redisStore (or memoryStore, if that is enough).",
  );
  return processWide(DEFAULT_STORE, memoryStore);
}

/** Empties the default store, as the end of the process would. The function that it returns brings the records back. */
export function forgetDefaultStore(): () => void {
  return setAside(DEFAULT_STORE);
}

/** Waits for the store, but not for ever: clients queue commands silently while their server is away. */
export function withinStoreTimeout<T>(work: Promise<T>, explain = (failure: unknown) => failure): Promise<T> {
  return within(settings().storeTimeoutMs ?? DEFAULT_STORE_TIMEOUT_MS, work, explain);
}

/** For the steps before an effect, where a failure means that nothing runs. */
export function beforeActing<T>(action: string, work: Promise<T>): Promise<T> {
  return withinStoreTimeout(work, (cause) => notRun(action, cause));
}

export function notRun(action: string, cause: unknown): StoreError {
  return new StoreError(
    `"${action}" was not run by this call, because the store failed: ${errorMessage(cause)}. ` +
      `Try again when the store works.`,
    { cause },
  );
}

/** Repeats `work` until it succeeds or has failed for `forMs`, without keeping the process alive. */
export async function persist<T>(
  forMs: number,
  work: () => Promise<T>,
  onError?: (error: unknown) => void,
): Promise<T> {
  let failing: (() => number) | undefined;
  let pause: (() => Promise<void>) | undefined;
  for (;;) {
    try {
      return await work();
    } catch (error) {
      failing ??= stopwatch();
      pause ??= backoff(1000, { background: true });
      if (failing() >= forMs) throw error;
      onError?.(error);
      await pause();
    }
  }
}

export function newWrite(data: string, ttlMs: number | null): StoreWrite {
  return { revision: randomId(), data, ttlMs };
}
