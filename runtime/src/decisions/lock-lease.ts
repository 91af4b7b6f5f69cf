import { hexDigest, randomId } from "../core/crypto.ts";
import { after, backoff, everyInBackground, stopwatch } from "../core/timing.ts";
import { beforeActing, newWrite, persist, withinStoreTimeout } from "../stores/access.ts";
import type { Store, StoreContent } from "../stores/store.ts";
import { LockLostError } from "./errors.ts";
import { NextInLine } from "./next-in-line.ts";

export interface LockRequest {
  action: string;
  name: string;
  store: Store;
  leaseMs: number;
  waitMs: number;
}

const LONGEST_POLL_MS = 100;
/** For the waiter who is next: the lock stands idle until it looks. */
export const SHORT_POLL_MS = 40;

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

  /** Timers lag after a pause, so this looks at the clock itself. */
  get hasRunOut(): boolean {
    return this.age() >= this.request.leaseMs;
  }

  /** False when others kept the lock for all of `waitMs`. */
  async acquire(waitMs: number): Promise<boolean> {
    const waited = stopwatch();
    const line = new NextInLine(this.request, this.key);
    if ((waitMs <= 0 || (await line.isEmpty())) && (await this.tryToTake())) return true;
    const [soon, later] = [backoff(SHORT_POLL_MS), backoff(LONGEST_POLL_MS)];
    try {
      while (waited() < waitMs) {
        if ((await line.take(waited)) && (await this.tryToTake())) return true;
        await (line.isMine ? soon() : later());
      }
      // The waiter ahead may have died, and nobody should give up on a lock that is free.
      return waitMs > 0 && (await this.tryToTake());
    } finally {
      await line.leave();
    }
  }

  private async tryToTake(): Promise<boolean> {
    const { action, store, leaseMs } = this.request;
    const sent = stopwatch();
    const attempt = store.swap(this.key, null, { ...newWrite(this.data, leaseMs), isClaim: true });
    const entry = await beforeActing(action, attempt).catch((error: unknown) => {
      // The write may have landed, or may land yet.
      const undo = (): Promise<void> => this.removeEntry();
      attempt.then(undo, undo).catch(() => {});
      throw error;
    });
    if (entry?.data !== this.data) return false;
    this.confirm(entry, sent);
    this.stopRenewing = everyInBackground(leaseMs / 3, () => void this.renew().catch(() => {}));
    return true;
  }

  /** Two store objects can stand for one database. */
  async isHeldIn(store: Store): Promise<boolean> {
    if (store === this.request.store) return true;
    return (await beforeActing(this.request.action, store.get(this.key)))?.data === this.data;
  }

  throwIfLost(): void {
    if (this.hasRunOut) this.lose();
    this.signal.throwIfAborted();
  }

  /** Never fails: an entry that cannot be removed expires. */
  async release(): Promise<void> {
    if (this.hasRunOut) this.lose();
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
