import { everyInBackground, stopwatch } from "../core/timing.ts";
import { beforeActing, persist, rewrite, withinStoreTimeout } from "../stores/access.ts";
import type { Store, StoreEntry, StoreWrite } from "../stores/store.ts";
import { readRecord, RECORD_PREFIX, writeRecord, type EffectRecord, type ReadRecord } from "./record.ts";
import type { Verdict } from "./verdict.ts";

/** How long an outcome that the store refused is offered to it again, after the caller has been told. */
const KEEP_OFFERING_MS = 5 * 60_000;
const NEVER_STARTED: Verdict = { state: "failed", error: "a store failure before the effect" };

export interface Effect {
  key: string;
  store: Store;
  description: Pick<EffectRecord, "action" | "scope" | "leaseMs" | "keepMs" | "params">;
}

/** The record that an attempt replaces. `inDoubt`: its effect may have happened, and only `keyed` allows another try. */
export interface Predecessor {
  entry: StoreEntry;
  record: ReadRecord;
  inDoubt: boolean;
}

/** One try at an effect, and the only writer of its record for as long as the record bears its token. */
export class Attempt {
  private readonly key: string;
  private readonly store: Store;
  private readonly predecessor: Predecessor | undefined;
  private readonly record: EffectRecord;
  private entry: StoreEntry | null = null;
  private readonly sinceClaim = stopwatch();
  private claimed: StoreEntry | undefined;
  private finishing = false;

  constructor({ key, store, description }: Effect, predecessor: Predecessor | undefined) {
    this.key = key;
    this.store = store;
    this.predecessor = predecessor;
    const { action, scope, leaseMs, keepMs, params } = description;
    const owner = crypto.randomUUID();
    const { attempts = 0, startedAt } = predecessor?.record ?? {};
    this.record = {
      format: 1,
      state: "running",
      action,
      scope,
      owner,
      attempts: attempts + 1,
      leaseMs,
      keepMs,
      startedAt,
      params,
    };
  }

  /** The store's time now, or a little later. */
  get storeTime(): number {
    return (this.claimed?.writtenAt ?? Infinity) + this.sinceClaim();
  }

  /** True when the record is now this attempt's; else what the store holds in its place. */
  async claim(): Promise<true | StoreEntry | null> {
    const write = writeRecord(this.record);
    const claiming = this.store.swap(RECORD_PREFIX + this.key, this.predecessor?.entry.revision ?? null, write);
    const entry = await this.orGiveBack(claiming);
    if (entry?.revision !== write.revision) return entry;
    this.entry = this.claimed = entry;
    this.record.startedAt ??= entry.writtenAt;
    // A claim that took this long may have been declared dead meanwhile.
    if (this.sinceClaim() > this.record.leaseMs / 2 && !(await this.orGiveBack(this.renew()))) return null;
    return true;
  }

  /** Renews the lease until the returned function is called. */
  keepAlive(): () => void {
    return everyInBackground(this.record.leaseMs / 3, () => void this.renew().catch(() => {}));
  }

  /** False when the record was settled or taken over meanwhile. Throws when the store fails. */
  finish(verdict: Verdict): Promise<boolean> {
    let lastError: unknown;
    const writing = persist(
      KEEP_OFFERING_MS,
      () => this.write(verdict),
      (error) => (lastError = error),
    );
    return withinStoreTimeout(writing, () => lastError);
  }

  /** Returns a claim under which nothing has run. */
  async giveBack(): Promise<void> {
    await this.finish(NEVER_STARTED).catch(() => {});
  }

  /** A claim whose answer was lost may have landed, and would turn unknown although nothing ran. */
  private async orGiveBack<T>(work: Promise<T>): Promise<T> {
    try {
      return await beforeActing(this.record.action, work);
    } catch (error) {
      const undo = (): Promise<boolean> =>
        persist(this.record.leaseMs, async () => {
          this.entry = await this.store.get(RECORD_PREFIX + this.key);
          return this.write(NEVER_STARTED);
        });
      work.then(undo, undo).catch(() => {});
      throw error;
    }
  }

  private renew(): Promise<boolean> {
    return this.change((current) =>
      !this.finishing && current?.owner === this.record.owner ? writeRecord(current) : undefined,
    );
  }

  private write(verdict: Verdict): Promise<boolean> {
    this.finishing = true;
    return this.change((current) => {
      if (current?.owner === this.record.owner) {
        // A refusal says nothing about the earlier attempt that was in doubt.
        const stillInDoubt = verdict.state === "failed" && this.predecessor?.inDoubt;
        return writeRecord(current, stillInDoubt ? { ...verdict, state: "unknown" } : verdict);
      }
      // A late owner overwrites no result and no other attempt. But a record that invites another run must learn
      // that this one happened, or may have.
      const invitesRun = !current || current.state === "failed";
      if (!invitesRun || verdict.state === "failed") return undefined;
      return writeRecord(this.record, { attempts: (current ?? this.record).attempts + 1, ...verdict });
    });
  }

  private async change(next: (current: EffectRecord | null) => StoreWrite | undefined): Promise<boolean> {
    const written = await rewrite(this.store, RECORD_PREFIX + this.key, this.entry, (entry) =>
      next(entry === this.claimed ? this.record : entry && readRecord(this.key, entry)),
    );
    if (written) this.entry = written;
    return written !== undefined;
  }
}
