// How the guards reach a store: which one, for how long, and what an outage looks like.
import { randomId } from "../core/crypto.ts";
import { errorMessage } from "../core/error-text.ts";
import { MissingStoreError, StoreError } from "../core/errors.ts";
import { settings } from "../core/settings.ts";
import { backoff, stopwatch, within } from "../core/timing.ts";
import { checkStore, type Store, type StoreWrite } from "./store.ts";

export const DEFAULT_LEASE_MS = 30_000;
export const DEFAULT_WAIT_MS = 5 * 60_000;
const DEFAULT_STORE_TIMEOUT_MS = 10_000;

/** `user` names what needs the store, for the error. */
export function resolveStore(user: string, explicit: Store | undefined): Store {
  if (explicit !== undefined) checkStore(explicit);
  const store = explicit ?? settings().store;
  if (!store) throw new MissingStoreError(user);
  return store;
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
  // Ours say what to do, and waiting does not mend them.
  if (cause instanceof StoreError)
    return new StoreError(`"${action}" was not run by this call. ${cause.message}`, { cause });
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
