import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { randomId } from "../core/crypto.ts";
import { guardDecision } from "../decisions/guard-decision.ts";
import { guardEffect } from "../effects/guard-effect.ts";
import { listUnknown, settleUnknown } from "../effects/settle.ts";
import { newWrite } from "./access.ts";
import { checkStore, type Store, type StoreContent, type StoreEntry, type StoreWrite } from "./store.ts";

export interface ConformanceCheck {
  name: string;
  /** Rejects when the store breaks the rule. It leaves entries behind, so give it a store that you can throw away. */
  run(store: Store): Promise<void>;
}

const RIVALS = 12;
const SHORT_TTL_MS = 400;
const HOUR_MS = 60 * 60_000;

const lasting = (data = "{}"): StoreWrite => newWrite(data, null);
const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

function assertHolds(entry: StoreContent | null | undefined, write: StoreWrite): asserts entry {
  assert.deepEqual({ revision: entry?.revision, data: entry?.data }, { revision: write.revision, data: write.data });
}

async function put(store: Store, key: string, write: StoreWrite): Promise<StoreWrite> {
  assertHolds(await store.swap(key, null, write), write);
  return write;
}

async function assertOneWinner(store: Store, key: string, expected: string | null): Promise<void> {
  const writes = times(RIVALS, (index) => lasting(`{"rival":${index}}`));
  const answers = await Promise.all(writes.map((write) => store.swap(key, expected, write)));
  const [winner, ...others] = writes.filter((write, index) => answers[index]?.revision === write.revision);
  assert.ok(winner && others.length === 0, "one of the rival writes must win, and only one");
  for (const answer of [...answers, await store.get(key)]) assertHolds(answer, winner);
}

const CHECKS: Record<string, (store: Store, key: string) => Promise<void>> = {
  async "has no entry under a new key"(store, key) {
    assert.equal(await store.get(key), null);
    assert.equal(await store.swap(key, lasting().revision, lasting()), null);
    assert.equal(await store.swap(key, null, null), null);
    assert.equal(await store.get(key), null);
  },

  async "creates an entry only where there is none"(store, key) {
    const first = await put(store, key, lasting('{"n":1}'));
    assertHolds(await store.swap(key, null, lasting('{"n":2}')), first);
    assertHolds(await store.get(key), first);
  },

  async "replaces only the expected revision"(store, key) {
    const first = await put(store, key, lasting('{"n":1}'));
    const second = lasting('{"n":2}');
    assertHolds(await store.swap(key, first.revision, second), second);
    assertHolds(await store.swap(key, first.revision, lasting('{"n":3}')), second);
    assertHolds(await store.get(key), second);
  },

  async "deletes only the expected revision"(store, key) {
    const write = await put(store, key, lasting());
    assertHolds(await store.swap(key, lasting().revision, null), write);
    assertHolds(await store.swap(key, null, null), write);
    assert.equal(await store.swap(key, write.revision, null), null);
    assert.equal(await store.get(key), null);
    await put(store, key, lasting());
  },

  async "lets one of many rivals create"(store, key) {
    for (let round = 0; round < 5; round++) await assertOneWinner(store, `${key}-${round}`, null);
  },

  async "lets one of many rivals replace"(store, key) {
    await put(store, key, lasting());
    for (let round = 0; round < 5; round++) await assertOneWinner(store, key, (await store.get(key))?.revision ?? null);
  },

  async "returns data unchanged"(store, key) {
    const data = JSON.stringify({ z: "é 🦶 \0 \ud800 \n '; -- %s $1 \\", a: "x".repeat(500_000) }, null, 1);
    const write = await put(store, key, lasting(data));
    assertHolds(await store.get(key), write);
  },

  async "keeps similar keys apart"(store, key) {
    const keys = ["a", "A", "a ", "a/../b", "b", "*", "%", "é"].map((end) => key + end);
    const writes = await Promise.all(keys.map((each) => put(store, each, lasting())));
    for (const [index, write] of writes.entries()) assertHolds(await store.get(keys[index] as string), write);
  },

  async "tells the time of writing and of reading in milliseconds"(store, key) {
    let earlier: StoreEntry | null = null;
    for (const ttlMs of [null, 90 * 24 * HOUR_MS, null]) {
      const write = newWrite("{}", ttlMs);
      await store.swap(key, earlier?.revision ?? null, write);
      const written = await store.get(key);
      await sleep(120);
      await store.swap(key, null, lasting());
      const read = await store.get(key);
      assertHolds(written, write);
      assertHolds(read, write);
      assert.equal(read.writtenAt, written.writtenAt);
      assert.ok(Math.abs(read.writtenAt - Date.now()) < 24 * HOUR_MS, "writtenAt must count from 1970");
      assert.ok(read.readAt - read.writtenAt >= 100, "readAt must move on with the clock");
      assert.ok(read.writtenAt >= (earlier?.readAt ?? 0), "each write must set writtenAt anew");
      earlier = read;
    }
  },

  async "treats an expired entry as absent"(store, key) {
    const write = await put(store, key, newWrite("{}", SHORT_TTL_MS));
    const kept = await put(store, `${key}-kept`, newWrite("{}", 90 * 24 * HOUR_MS));
    await sleep(SHORT_TTL_MS + 50);
    assertHolds(await store.get(`${key}-kept`), kept);
    assert.equal(await store.get(key), null);
    assert.equal(await store.swap(key, write.revision, lasting()), null);
    await assertOneWinner(store, key, null);
  },

  async "takes the expiry from the latest write"(store, key) {
    const kept = lasting();
    let ttlMs = SHORT_TTL_MS;
    // On a busy machine the entry can expire before it is replaced.
    for (; ttlMs < 32 * SHORT_TTL_MS; ttlMs *= 2) {
      const brief = await put(store, key, newWrite("{}", ttlMs));
      if (await store.swap(key, brief.revision, kept)) break;
    }
    const other = await put(store, `${key}-other`, lasting());
    await store.swap(`${key}-other`, other.revision, newWrite("{}", SHORT_TTL_MS));
    await sleep(ttlMs + 50);
    assertHolds(await store.get(key), kept);
    assert.equal(await store.get(`${key}-other`), null);
  },

  async "lists the entries that have no expiry"(store, key) {
    const writes = await Promise.all(times(30, (index) => put(store, `${key}-${index}`, lasting(`{"n":${index}}`))));
    await put(store, `${key}-expiring`, newWrite("{}", HOUR_MS));
    const listed = new Map<string, StoreEntry>();
    for await (const entry of store.listLasting()) if (entry.key.startsWith(key)) listed.set(entry.key, entry);
    assert.equal(listed.size, writes.length);
    for (const [index, write] of writes.entries()) assertHolds(listed.get(`${key}-${index}`), write);
  },

  async "lets guardEffect run one effect for many callers"(store, scope) {
    let effects = 0;
    const call = (): Promise<number> =>
      guardEffect({ action: "conformance", params: {}, scope, store }, () => sleep(30, ++effects));
    assert.deepEqual(
      await Promise.all(times(RIVALS, call)),
      times(RIVALS, () => 1),
    );
  },

  async "keeps an unknown outcome until it is settled"(store, scope) {
    const intent = { action: "conformance", params: {}, scope, store };
    await assert.rejects(
      guardEffect(intent, () => Promise.reject(new Error("timeout"))),
      /timeout/,
    );
    await assert.rejects(
      guardEffect(intent, () => "again"),
      { name: "OutcomeUnknownError" },
    );
    const effect = (await listUnknown({ store })).find((each) => each.scope === scope);
    assert.ok(effect, "listUnknown must find the record");
    await settleUnknown(effect, { applied: true, value: "settled" }, { store });
    assert.equal(await guardEffect(intent, () => "again"), "settled");
  },

  async "gives a lock to one holder at a time"(store, lock) {
    let total = 0;
    const add = async (): Promise<void> => void (total = await sleep(10, total + 1));
    // A store object of its own for each caller, so that the store and not this process keeps them apart.
    const view = (): Store => ({
      get: (key) => store.get(key),
      swap: (key, expected, next) => store.swap(key, expected, next),
      listLasting: () => store.listLasting(),
    });
    await Promise.all(
      times(RIVALS, () => guardDecision({ action: "conformance", inputs: [], lock, store: view() }, add)),
    );
    assert.equal(total, RIVALS);
  },
};

/** What every store must do, for any test runner: `for (const { name, run } of storeConformance) it(name, () => run(store))`. */
export const storeConformance: readonly ConformanceCheck[] = Object.entries(CHECKS).map(([name, check]) => ({
  name,
  async run(store) {
    checkStore(store);
    await check(store, `conformance:${randomId()}`);
  },
}));
