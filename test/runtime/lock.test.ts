import assert from "node:assert/strict";
import { configure, guardDecision, LockLostError, memoryStore } from "../../runtime/src/index.ts";
import { useClock, wait } from "./support/clock.ts";
import { mustNotRun, never, rejection, useFreshRuntime, viewOf } from "./support/helpers.ts";

describe("the lock of guardDecision", () => {
  const runtime = useFreshRuntime();
  const clock = useClock();
  const locked = (run, options?) =>
    guardDecision({ action: "act", inputs: [], lock: "l", leaseMs: 300, ...options }, run);
  const elsewhere = (replaced?) => ({ store: viewOf(runtime.store, replaced) });
  let log;
  const work = (name, ms) => async () => {
    log.push(`+${name}`);
    await wait(ms);
    log.push(`-${name}`);
  };
  beforeEach(() => (log = []));

  it("serves one process in order, survives a throw, and leaves other names alone", async () => {
    const failing = rejection(locked(() => wait(10).then(() => assert.fail("a"))));
    const calls = [locked(work("b", 10)), locked(work("c", 10)), locked(work("other", 5), { lock: "m" })];
    await clock.pass(30);
    await Promise.all([failing, ...calls]);
    assert.deepEqual(log, ["+other", "-other", "+b", "-b", "+c", "-c"]);
  });

  it("is renewed for as long as its holder works", async () => {
    const calls = [
      locked(({ signal }) => work("a", 2000)().then(() => signal.aborted)),
      locked(work("b", 1), elsewhere()),
    ];
    await clock.pass(3000);
    assert.deepEqual(await Promise.all(calls), [false, undefined]);
    assert.deepEqual(log, ["+a", "-a", "+b", "-b"]);
  });

  it("can be taken again by the call that holds it, even through another object for its store", async () => {
    assert.equal(await locked(() => locked(() => locked(() => "inner", elsewhere()))), "inner");
  });

  it("is not mistaken for the lock of that name in another store", async () => {
    const store = memoryStore();
    const calls = [locked(work("a", 50), { store }), locked(() => locked(work("b", 1), { store }))];
    await clock.pass(100);
    await Promise.all(calls);
    assert.deepEqual(log, ["+a", "-a", "+b", "-b"]);
  });

  it("keeps apart the calls made inside one holder", async () => {
    const outer = locked(() => Promise.all([locked(work("a", 10)), locked(work("b", 10))]));
    await clock.pass(20);
    await outer;
    assert.deepEqual(log, ["+a", "-a", "+b", "-b"]);
  });

  it("stays held for an inner call that outlives its holder, but not for one that starts later", async () => {
    await locked(async () => {
      void locked(work("inner", 500));
      setTimeout(() => locked(work("late", 100)), 550);
      await Promise.resolve();
    });
    const rival = locked(work("rival", 200), elsewhere());
    await clock.pass(1200);
    await rival;
    assert.match(log.join(" "), /^\+inner -inner (\+rival -rival \+late -late|\+late -late \+rival -rival)$/);
  });

  it("ends a deadlock with an error", async () => {
    const cross = (first, second) =>
      locked(() => wait(1).then(() => locked(() => "acted", { lock: second, waitMs: 100 })), { lock: first });
    const calls = Promise.allSettled([cross("a", "b"), cross("b", "a")]);
    await clock.pass(200);
    assert.equal((await calls)[0].reason.name, "WaitTimeoutError");
  });

  it("gives up on another process after waitMs", async () => {
    void locked(never);
    const waiting = rejection(locked(mustNotRun, { ...elsewhere(), waitMs: 1000 }));
    await clock.pass(1200);
    assert.match((await waiting).message, /waiting 1000 ms for the lock of "act". This call ran nothing/);
  });

  it("is not kept for ever by a busy process", async () => {
    const busy = Array.from({ length: 20 }, () => locked(() => wait(500)));
    const rival = locked(() => "acted", { ...elsewhere(), waitMs: 3000 });
    await Promise.all([clock.pass(12_000), ...busy, rival]);
    assert.equal(await rival, "acted");
  });

  it("tells a holder that is cut off from the store before a rival gets in", async () => {
    let cutOff = false;
    const swap = (...args) => (cutOff ? never() : runtime.store.swap(...args));
    const audits = [];
    const holder = locked(
      async ({ signal }) => {
        cutOff = true;
        signal.addEventListener("abort", () => log.push(signal.reason.name));
        return wait(1000, "value");
      },
      { ...elsewhere({ swap }), audit: (record) => audits.push(record.reason) },
    );
    const rival = locked(work("rival", 1));
    await clock.pass(12_000);
    assert.deepEqual(await Promise.all([holder, rival]), ["value", undefined]);
    assert.deepEqual(log, ["LockLostError", "+rival", "-rival"]);
    assert.deepEqual(audits, ["the lock was lost"]);
    assert.match(runtime.warnings.join(), /"act" lost its lock/);
  });

  it("tells a holder whose lease the store's clock ended, and does not release the new holder's lock", async () => {
    const holder = locked(({ signal }) => wait(200).then(() => signal.aborted));
    await clock.pass(1);
    clock.shift(60_000);
    const rivals = [locked(work("b", 500), elsewhere()), locked(work("c", 1), elsewhere())];
    await clock.pass(1000);
    assert.equal(await holder, true);
    await Promise.all(rivals);
    assert.deepEqual(log, ["+b", "-b", "+c", "-c"]);
  });

  it("does not act when the lock ran out during the checks", async () => {
    await assert.rejects(locked(mustNotRun, { authorize: () => (clock.freeze(400), true) }), LockLostError);
  });

  it("runs nothing when the store fails, and frees a lock whose answer was lost", async () => {
    configure({ storeTimeoutMs: 50 });
    const slow = (...args) => runtime.store.swap(...args).then((entry) => wait(60, entry));
    const failing = rejection(locked(mustNotRun, { ...elsewhere({ swap: slow }), leaseMs: 60_000 }));
    await clock.pass(200);
    assert.match(String(await failing), /^StoreError: "act" was not run .* no answer in 50 ms/);
    assert.equal(await locked(() => "acted", { waitMs: 0 }), "acted");
  });
});
