// A stored format (docs/formats.md).
import { beforeActing, newWrite, withinStoreTimeout } from "../stores/access.ts";
import type { Store, StoreEntry } from "../stores/store.ts";

/** How long a waiter that has died can keep a free lock from the others. */
const LONGEST_TICKET_MS = 1000;
/** Waits that differ by less are a tie, so that two waiters do not keep taking the ticket from each other. */
const TIE_MS = 50;

/**
 * A short-lived ticket that names a lock's longest waiter, for whom the others stand back. Without it, a busy process
 * takes the lock again before anyone can see it free. It decides only the order, never who holds the lock.
 */
export class NextInLine {
  private readonly action: string;
  private readonly store: Store;
  private readonly key: string;
  private readonly ttlMs: number;
  private revision: string | undefined;

  constructor({ action, store, leaseMs }: { action: string; store: Store; leaseMs: number }, lockKey: string) {
    this.action = action;
    this.store = store;
    this.key = `next-${lockKey}`;
    this.ttlMs = Math.min(leaseMs, LONGEST_TICKET_MS);
  }

  get isMine(): boolean {
    return this.revision !== undefined;
  }

  /** Whether nobody is waiting. A caller that finds the lock free needs no ticket. */
  async isEmpty(): Promise<boolean> {
    return (await this.read()) === null;
  }

  /** Takes or renews the ticket, unless its owner has waited longer. */
  async take(waited: () => number): Promise<boolean> {
    const ticket = await this.read();
    if (ticket && ticket.revision === this.revision) {
      if (ticket.readAt - ticket.writtenAt < this.ttlMs / 3) return true;
    } else {
      this.revision = undefined;
      if (ticket && waitOf(ticket) + TIE_MS >= waited()) return false;
    }
    const write = newWrite(JSON.stringify({ format: 1, waitedMs: Math.round(waited()) }), this.ttlMs);
    const entry = await beforeActing(this.action, this.store.swap(this.key, ticket?.revision ?? null, write));
    this.revision = entry?.revision === write.revision ? write.revision : undefined;
    return this.isMine;
  }

  /** Never fails: a ticket that cannot be removed expires. */
  async leave(): Promise<void> {
    if (this.revision === undefined) return;
    await withinStoreTimeout(this.store.swap(this.key, this.revision, null)).catch(() => {});
  }

  private read(): Promise<StoreEntry | null> {
    return beforeActing(this.action, this.store.get(this.key));
  }
}

function waitOf({ data, readAt, writtenAt }: StoreEntry): number {
  return Number(/"waitedMs":(\d+)/.exec(data)?.[1] ?? 0) + readAt - writtenAt;
}
