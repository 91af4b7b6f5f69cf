import assert from "node:assert/strict";
import PQueue from "p-queue";
import { configure, guardDecision, guardEffect, LockLostError, memoryStore } from "../../runtime/src/index.ts";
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

  it("needs a store, which a decision with no lock does not", async () => {
    configure({ store: undefined });
    await assert.rejects(locked(mustNotRun), { name: "MissingStoreError" });
    assert.equal(await locked(() => "acted", { lock: undefined }), "acted");
  });

  it("is shared at once with a call that its holder awaits, in any plain way", async () => {
    const inner = () => locked(() => "inner", { waitMs: 0 });
    const deep = async (depth) => (depth === 0 ? inner() : await deep(depth - 1));
    const returned = async (depth) => (depth === 0 ? inner() : returned(depth - 1));
    for (const act of [
      () => deep(100),
      () => returned(100),
      () => inner().then(String).catch(mustNotRun).finally(String),
      () => Promise.resolve().then(inner),
      async () => (await Promise.all([inner()]))[0],
      async () => (await Promise.allSettled([inner()]))[0].value,
      () => Promise.race([inner(), never()]),
      () => guardEffect({ action: "a", params: {}, scope: 1 }, inner),
      () => locked(inner, { lock: "other" }),
    ]) {
      assert.equal(await locked(act), "inner", String(act));
    }
  });

  it("is shared once its holder begins to await the call, whatever the program does to stack traces", async () => {
    const { stackTraceLimit, prepareStackTrace } = Error;
    const blank = () => "";
    Object.assign(Error, { stackTraceLimit: 0, prepareStackTrace: blank });
    try {
      const outer = locked(async () => {
        const inner = locked(work("inner", 1));
        await work("outer", 100)();
        await inner;
      });
      await clock.pass(200);
      await outer;
      assert.deepEqual([Error.stackTraceLimit, Error.prepareStackTrace], [0, blank]);
    } finally {
      Object.assign(Error, { stackTraceLimit, prepareStackTrace });
    }
    assert.deepEqual(log, ["+outer", "-outer", "+inner", "-inner"]);
  });

  const QUEUES = {
    "p-queue"() {
      const queue = new PQueue({ concurrency: 1 });
      return (task) => queue.add(task);
    },
    "a queue that starts the next task on the stack of the last"() {
      const waiting = [];
      let busy = false;
      return async function add(task) {
        if (busy) return new Promise((resolve) => waiting.push(() => resolve(add(task))));
        busy = true;
        try {
          return await task();
        } finally {
          busy = false;
          waiting.shift()?.();
        }
      };
    },
  };
  for (const [name, makeQueue] of Object.entries(QUEUES)) {
    it(`is not inherited by a stranger through ${name}`, async () => {
      const add = makeQueue();
      const alice = locked(() => add(() => wait(50)).then(work("alice", 100)));
      await clock.pass(10);
      const bob = add(() => locked(work("bob", 1)));
      await clock.pass(500);
      await Promise.all([alice, bob]);
      assert.deepEqual(log, ["+alice", "-alice", "+bob", "-bob"]);
    });
  }

  it("is shared through a queue only with `within`, which the timeout names", async () => {
    const queued = (options) => new PQueue().add(() => locked(() => "inner", { waitMs: 100, ...options }));
    const unproven = rejection(locked(() => queued({})));
    await clock.pass(200);
    assert.match((await unproven).message, /\{ within: now \}/);
    assert.equal(await locked((now) => queued({ within: now })), "inner");
    assert.equal(await locked((now) => locked(() => locked(() => "third", { within: now }))), "third");
    await assert.rejects(
      locked((now) => queued({ within: { ...now } })),
      /within must be the very `now`/,
    );
  });

  it("is not shared by the `now` of a holder that has finished", async () => {
    const within = await locked((now) => now);
    const calls = [locked(work("a", 50)), locked(work("b", 1), { within })];
    await clock.pass(100);
    await Promise.all(calls);
    assert.deepEqual(log, ["+a", "-a", "+b", "-b"]);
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

  it("goes round processes that each take it again at once", async () => {
    const busy = async (name, options) => {
      for (let turn = 0; turn < 4; turn++) await locked(() => (log.push(name), wait(500)), options);
    };
    await Promise.all([clock.pass(10_000), ...["a", "b", "c"].map((name) => busy(name, elsewhere()))]);
    assert.match(log.join(""), /^(abc){4}$|^(acb){4}$/);
  });

  it("is kept only briefly for a waiter that has died, and never from a caller that would give up", async () => {
    let dead = false;
    const get = (key) => (dead ? never() : runtime.store.get(key));
    const holder = locked(() => wait(100));
    void locked(mustNotRun, elsewhere({ get })).catch(() => {});
    await clock.pass(99);
    dead = true;
    await clock.pass(1);
    await holder;
    assert.equal(await locked(() => "acted", { waitMs: 0 }), "acted");
    void locked(work("patient", 1));
    await clock.pass(450);
    assert.deepEqual(log, ["+patient", "-patient"]);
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
