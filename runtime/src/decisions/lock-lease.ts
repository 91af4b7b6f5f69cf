import { hexDigest, randomId } from "../core/crypto.ts";
import { after, backoff, everyInBackground, stopwatch } from "../core/timing.ts";
import { beforeActing, newWrite, persist, withinStoreTimeout } from "../stores/access.ts";
import type { Store, StoreContent } from "../stores/store.ts";
import { LockLostError } from "./errors.ts";

export interface LockRequest {
  action: string;
  name: string;
  store: Store;
  leaseMs: number;
  waitMs: number;
}

export const LONGEST_POLL_MS = 100;

/** A lock's entry in the store. It expires by the store's clock unless its holder keeps renewing it. */
export class LockLease {
  private readonly request: LockRequest;
  private readonly key: string;
  private readonly data = JSON.stringify({ format: 1, owner: randomId() });
  private readonly lost = new AbortController();
  private entry: StoreContent | null = null;
  /** Counts from when the last confirmed write was sent, so it runs out before the store's own lease does. */
  private age = stopwatch();
  private released = false;
  private stopRenewing?: () => void;
  private cancelExpiry?: () => void;

  constructor(request: LockRequest) {
    this.request = request;
    this.key = `lock:${hexDigest(JSON.stringify(request.name))}`;
  }

  get signal(): AbortSignal {
    return this.lost.signal;
  }

  /** False when another holder kept the lock for all of `waitMs`. */
  async acquire(waitMs: number): Promise<boolean> {
    const { action, store, leaseMs } = this.request;
    const waited = stopwatch();
    const pause = backoff(LONGEST_POLL_MS);
    for (;;) {
      const sent = stopwatch();
      const attempt = store.swap(this.key, null, newWrite(this.data, leaseMs));
      const entry = await beforeActing(action, attempt).catch((error: unknown) => {
        // The write may have landed, or may land yet.
        const undo = (): Promise<void> => this.removeEntry();
        attempt.then(undo, undo).catch(() => {});
        throw error;
      });
      if (entry?.data === this.data) {
        this.confirm(entry, sent);
        this.stopRenewing = everyInBackground(leaseMs / 3, () => void this.renew().catch(() => {}));
        return true;
      }
      if (waited() >= waitMs) return false;
      await pause();
    }
  }

  /** Two store objects can stand for one database. */
  async isHeldIn(store: Store): Promise<boolean> {
    if (store === this.request.store) return true;
    return (await beforeActing(this.request.action, store.get(this.key)))?.data === this.data;
  }

  /** Timers lag after a pause, so this looks at the clock itself. */
  throwIfLost(): void {
    if (this.age() >= this.request.leaseMs) this.lose();
    this.signal.throwIfAborted();
  }

  /** Never fails: an entry that cannot be removed expires. */
  async release(): Promise<void> {
    if (this.age() >= this.request.leaseMs) this.lose();
    this.released = true;
    this.stopTimers();
    const removal = this.removeEntry();
    await withinStoreTimeout(removal).catch(() => {
      removal.catch(() => persist(this.request.leaseMs, () => this.removeEntry())).catch(() => {});
    });
  }

  private async renew(): Promise<void> {
    const { store, leaseMs } = this.request;
    const sent = stopwatch();
    const write = newWrite(this.data, leaseMs);
    let entry = this.entry;
    // An earlier renewal may have landed unseen, and then the entry has another revision.
    while (entry?.data === this.data && entry.revision !== write.revision && !this.released) {
      entry = await store.swap(this.key, entry.revision, write);
    }
    if (this.released || this.signal.aborted) return;
    if (entry?.revision === write.revision) this.confirm(entry, sent);
    else this.lose();
  }

  private confirm(entry: StoreContent, sent: () => number): void {
    this.entry = entry;
    this.age = sent;
    this.cancelExpiry?.();
    this.cancelExpiry = after(this.request.leaseMs - sent(), () => this.lose(), { background: true });
  }

  private lose(): void {
    this.stopTimers();
    this.lost.abort(new LockLostError(this.request.action));
  }

  private stopTimers(): void {
    this.stopRenewing?.();
    this.cancelExpiry?.();
  }

  private async removeEntry(): Promise<void> {
    const { store } = this.request;
    let current = this.entry ?? (await store.get(this.key));
    while (current?.data === this.data) current = await store.swap(this.key, current.revision, null);
  }
}
