import { randomId } from "../core/crypto.ts";
import { everyInBackground, stopwatch } from "../core/timing.ts";
import { notRun, persist, withinStoreTimeout } from "../stores/access.ts";
import type { Store, StoreContent, StoreEntry, StoreWrite } from "../stores/store.ts";
import {
  parseRecord,
  readRecord,
  RECORD_PREFIX,
  sentKey,
  writeRecord,
  type EffectRecord,
  type ReadRecord,
  type Update,
} from "./record.ts";
import type { Verdict } from "./verdict.ts";

/** How long an outcome that the store refused is offered to it again, after the caller has been told. */
const KEEP_OFFERING_MS = 5 * 60_000;
const NEVER_STARTED: Verdict = { state: "failed", error: "a store failure before the effect" };

export interface Effect {
  key: string;
  store: Store;
  description: Pick<EffectRecord, "action" | "scope" | "leaseMs" | "keepMs" | "params" | "spentKeys">;
}

/** The record that an attempt replaces. `inDoubt`: its effect may have happened, and only `keyed` allows another try. */
export interface Predecessor {
  entry: StoreEntry;
  record: ReadRecord;
  inDoubt: boolean;
}

/** One try at an effect, and the only writer of its record for as long as the record bears its token. */
export class Attempt {
  readonly sentKey: string;
  private readonly key: string;
  private readonly storeKey: string;
  private readonly store: Store;
  readonly predecessor: Predecessor | undefined;
  private readonly record: EffectRecord;
  private entry: StoreContent | null = null;
  private readonly sinceClaim = stopwatch();
  private claimed: StoreContent | undefined;
  private finishing = false;
  private writes = 0;
  /** The store's time now, or a little later. Known only once a record in doubt has been claimed. */
  storeTime = (): number => Infinity;

  constructor({ key, store, description }: Effect, predecessor: Predecessor | undefined) {
    this.key = key;
    this.storeKey = RECORD_PREFIX + key;
    this.store = store;
    this.predecessor = predecessor;
    const { action, scope, leaseMs, keepMs, params } = description;
    const owner = randomId();
    const { attempts = 0, startedAt, spentKeys = description.spentKeys } = predecessor?.record ?? {};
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
      spentKeys,
    };
    this.sentKey = sentKey(key, this.record);
  }

  /** True when the record is now this attempt's; else what the store holds in its place. */
  async claim(): Promise<true | StoreContent | null> {
    const write = this.toWrite(this.record);
    write.isClaim = true;
    const entry = await this.orGiveBack(
      this.store.swap(this.storeKey, this.predecessor?.entry.revision ?? null, write),
    );
    if (entry?.revision !== write.revision) return entry;
    this.entry = this.claimed = entry;
    if (this.predecessor?.inDoubt) {
      const asked = stopwatch();
      const readAt = (await this.orGiveBack(this.store.get(this.storeKey)))?.readAt ?? Infinity;
      this.storeTime = () => readAt + asked();
    }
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
    return withinStoreTimeout(writing, (timeout) => lastError ?? timeout);
  }

  /** Returns a claim under which nothing has run. */
  async giveBack(): Promise<void> {
    await this.finish(NEVER_STARTED).catch(() => {});
  }

  /** A claim whose answer was lost may have landed, and would turn unknown although nothing ran. */
  private orGiveBack<T>(work: Promise<T>): Promise<T> {
    return withinStoreTimeout(work, (error) => {
      const undo = (): Promise<boolean> =>
        persist(this.record.leaseMs, async () => {
          this.entry = await this.store.get(this.storeKey);
          return this.write(NEVER_STARTED);
        });
      work.then(undo, undo).catch(() => {});
      return notRun(this.record.action, error);
    });
  }

  private async renew(): Promise<boolean> {
    await this.learnStart();
    return this.change((current) =>
      !this.finishing && current?.owner === this.record.owner ? this.toWrite(this.record) : undefined,
    );
  }

  private write(verdict: Verdict): Promise<boolean> {
    this.finishing = true;
    const next = (current: EffectRecord | null): StoreWrite | undefined => this.outcomeOver(current, verdict);
    return verdict.state === "done" ? this.change(next) : this.learnStart().then(() => this.change(next));
  }

  private outcomeOver(current: EffectRecord | null, verdict: Verdict): StoreWrite | undefined {
    if (current?.owner === this.record.owner) {
      // A refusal says nothing about the attempt that was in doubt, and must not be given as the reason for that.
      const earlier = verdict.state === "failed" && this.predecessor?.inDoubt && this.predecessor.record;
      current.startedAt ??= this.record.startedAt;
      return this.toWrite(current, earlier ? { state: "unknown", error: earlier.error ?? "no result" } : verdict);
    }
    // A late owner overwrites no result and no other attempt. But a record that invites another run must learn
    // that this one happened, or may have.
    const invitesRun = !current || current.state === "failed";
    if (!invitesRun || verdict.state === "failed") return undefined;
    return this.toWrite(this.record, { attempts: (current ?? this.record).attempts + 1, ...verdict });
  }

  /** The time of a first claim is read before the claim is written over. Too early is safe: `keyed` then ends sooner. */
  private async learnStart(): Promise<void> {
    if (this.record.startedAt !== undefined) return;
    const entry = await this.store.get(this.storeKey);
    const current = entry && readRecord(this.key, entry);
    if (current?.owner === this.record.owner) this.record.startedAt ??= current.startedAt;
    else this.record.startedAt ??= entry ? Math.floor(entry.readAt - this.sinceClaim()) : 0;
  }

  private toWrite(record: EffectRecord, update?: Update): StoreWrite {
    return writeRecord(record, `${this.record.owner}.${++this.writes}`, update);
  }

  /** Writes what `next` makes of the record, and asks again if that turns out to be newer. False once it declines. */
  private async change(next: (current: EffectRecord | null) => StoreWrite | undefined): Promise<boolean> {
    for (let entry = this.entry; ;) {
      const write = next(entry === this.claimed ? this.record : entry && parseRecord(this.key, entry));
      if (!write) return false;
      entry = await this.store.swap(this.storeKey, entry?.revision ?? null, write);
      if (entry?.revision !== write.revision) continue;
      this.entry = entry;
      return true;
    }
  }
}
