import assert from "node:assert/strict";
import { inspect } from "node:util";
import {
  configure,
  failed,
  guardEffect,
  httpResult,
  intentKey,
  listUnknown,
  MissingScopeError,
  MissingStoreError,
  NotAppliedError,
  OutcomeUnknownError,
  settleUnknown,
  succeeded,
  toMcp,
  unknown,
  withIntentScope,
} from "../../runtime/src/index.ts";
import { useClock, wait } from "./support/clock.ts";
import { gate, mustNotRun, never, rejection, useFreshRuntime, viewOf } from "./support/helpers.ts";

const DAY = 24 * 60 * 60_000;

describe("guardEffect", () => {
  const runtime = useFreshRuntime();
  const clock = useClock();
  const params = { email: "private@example.test" };
  const key = intentKey("charge", params, { scope: "job" });
  const charge = (run, options?) =>
    guardEffect({ action: "charge", params, scope: "job", leaseMs: 300, ...options }, run);
  const fail = (error, options?) => rejection(charge(() => Promise.reject(error), options));
  const timeOut = (options?) =>
    fail(Object.assign(new Error(`no reply for ${params.email}`), { code: "ETIMEDOUT" }), options);
  const storedText = async () => (await runtime.store.get(`effect:${key}`)).data;

  /** An owner that stops renewing, as a frozen one does, until it is woken with its effect's end. */
  async function frozenOwner() {
    const [started, woken] = [gate(), gate()];
    let frozen = false;
    const swap = async (...args) => (frozen && (await woken.opened), runtime.store.swap(...args));
    const run = () => ((frozen = true), started.open(), woken.opened.then((end) => end()));
    const call = charge(run, { store: viewOf(runtime.store, { swap }) });
    await started.opened;
    await clock.pass(301);
    return { wake: (end) => (woken.open(end), call) };
  }

  it("runs once per intent, with the intent's key", async () => {
    assert.equal(await charge((given) => given), key);
    assert.equal(await charge(mustNotRun), key);
    assert.equal(await withIntentScope("job", () => charge(mustNotRun, { scope: undefined })), key);
    for (const other of [{ scope: "other" }, { params: {} }, { action: "refund" }, { secret: "s" }]) {
      assert.equal(await charge(() => "ran", other), "ran");
    }
  });

  it("takes two trips to the store for a first call, and one for a repeat", async () => {
    let trips = 0;
    const counted =
      (method) =>
      (...args) => (trips++, method(...args));
    const store = viewOf(runtime.store, { get: counted(runtime.store.get), swap: counted(runtime.store.swap) });
    await charge(() => 1, { store });
    assert.equal(trips, 2);
    await charge(mustNotRun, { store });
    assert.equal(trips, 3);
  });

  it("gives waiting callers the owner's value, however many leases the work takes", async () => {
    const calls = Promise.all([charge(() => wait(3000, "receipt")), charge(mustNotRun), charge(mustNotRun)]);
    await clock.pass(3500);
    assert.deepEqual(await calls, ["receipt", "receipt", "receipt"]);
  });

  it("stops waiting for a live owner after waitMs, and does not call it unknown", async () => {
    void charge(never);
    const waiting = rejection(charge(mustNotRun, { waitMs: 1000 }));
    await clock.pass(1500);
    assert.equal((await waiting).name, "WaitTimeoutError");
    assert.deepEqual(await listUnknown(), []);
    await assert.rejects(settleUnknown(key, { applied: false }), /it is running, not unknown/);
  });

  it("passes a throw on to its caller, and keeps it unknown for everyone else, for ever", async () => {
    const error = new Error("timeout");
    const calls = Promise.all([fail(error), rejection(charge(mustNotRun))]);
    await clock.pass(100);
    const [first, second] = await calls;
    assert.equal(first, error);
    assert.ok(second instanceof OutcomeUnknownError);
    clock.shift(3650 * DAY);
    await assert.rejects(charge(mustNotRun), { name: "OutcomeUnknownError", key, action: "charge" });
  });

  it("runs again after a proven refusal only", async () => {
    const notApplied = (error) => error.status === 429;
    await fail(new NotAppliedError());
    await fail({ status: 429 }, { notApplied });
    assert.deepEqual(await fail({ status: 500 }, { notApplied }), { status: 500 });
    await assert.rejects(charge(mustNotRun), OutcomeUnknownError);
    for (const [scope, unsure] of Object.entries({ throws: mustNotRun, async: async () => false })) {
      await fail({}, { scope, notApplied: unsure });
      await assert.rejects(charge(mustNotRun, { scope }), OutcomeUnknownError);
    }
  });

  it("does not take a returned failure for done", async () => {
    const notApplied = (error) => error.statusCode === 429;
    const repeatAfter = async (value) => {
      const options = { scope: crypto.randomUUID(), notApplied };
      assert.equal(await charge(() => value, options), value);
      return charge(() => "ran again", options).catch((error) => error.name);
    };
    assert.equal(await repeatAfter({ data: null, error: { statusCode: 429 } }), "ran again");
    assert.equal(await repeatAfter({ data: null, error: { statusCode: null } }), "OutcomeUnknownError");
    assert.equal(
      await repeatAfter({ error: {}, response: new Response(null, { status: 500 }) }),
      "OutcomeUnknownError",
    );
    assert.equal(await repeatAfter(unknown()), "OutcomeUnknownError");
    assert.equal(await repeatAfter(failed({ error: "busy", safeToRetry: true })), "ran again");
    assert.equal(await repeatAfter(failed({ error: "declined" })), "ran again");
    assert.deepEqual(await repeatAfter({ data: null, error: null }), { data: null, error: null });
  });

  describe("a wrapped result", () => {
    const repeatAfter = async (value) => {
      const options = { scope: crypto.randomUUID() };
      assert.equal(await charge(() => value, options), value);
      return charge(() => "ran again", options).catch((error) => error.name);
    };
    const text = (result) => ({ content: [{ type: "text", text: JSON.stringify(result) }] });

    it("is done only if it is ok", async () => {
      const inText = (result) => JSON.stringify(toMcp(result));
      const wrappers = [toMcp, JSON.stringify, inText, text, (result) => ({ result }), (result) => [result]];
      for (const wrap of [...wrappers, (result) => Response.json(result)]) {
        for (const result of [failed("no"), httpResult({ status: 401 }), httpResult({ status: 412 })]) {
          assert.equal(await repeatAfter(wrap(result)), "ran again");
        }
        for (const result of [unknown({ safeToRetry: true }), httpResult({ status: 202 })]) {
          assert.equal(await repeatAfter(wrap(result)), "OutcomeUnknownError");
        }
      }
      for (const wrap of wrappers) assert.deepEqual(await repeatAfter(wrap(succeeded())), wrap(succeeded()));
    });

    it("is unknown when MCP says only that it is an error", async () => {
      assert.equal(await repeatAfter({ ...text("timeout"), isError: true }), "OutcomeUnknownError");
      assert.equal(await repeatAfter({ content: [], structuredContent: {}, isError: true }), "OutcomeUnknownError");
    });

    it("is not confused with a failure that the effect stored, or with one part of a batch", async () => {
      const no = failed("no");
      for (const value of [[{ id: 1, ...no }], { id: 1, ...text(no) }, { id: 1, no }, [succeeded(), no]]) {
        assert.deepEqual(await repeatAfter(value), value);
      }
    });
  });

  it("runs nothing without a scope or a store, and gives the line to add", async () => {
    const unscoped = await rejection(charge(mustNotRun, { scope: undefined }));
    assert.ok(unscoped instanceof MissingScopeError);
    assert.match(unscoped.message, /add: withIntentScope\(/);
    configure({ store: undefined });
    for (const call of [() => charge(mustNotRun), listUnknown, () => settleUnknown(key, { applied: false })]) {
      const error = await rejection(call());
      assert.ok(error instanceof MissingStoreError);
      assert.match(error.message, /add: configure\(\{ store: fileStore/);
    }
    assert.equal(await charge(() => "ran", { store: runtime.store }), "ran");
  });

  it("keeps a finished record for the stated time", async () => {
    for (const [options, keptMs] of [
      [{}, 30 * DAY],
      [{ scope: "brief", keepMs: 5000 }, 5000],
    ]) {
      await charge(() => "first", options);
      clock.shift(keptMs - 1);
      assert.equal(await charge(mustNotRun, options), "first");
      clock.shift(1);
      assert.equal(await charge(() => "second", options), "second");
    }
    await charge(() => "once", { action: "welcome", scope: null });
    clock.shift(3650 * DAY);
    assert.equal(await charge(mustNotRun, { action: "welcome", scope: null }), "once");
  });

  it("keeps no parameters or error messages unless asked, and then only while they are needed", async () => {
    await timeOut();
    assert.doesNotMatch(await storedText(), /private/);
    await timeOut({ keepParams: true, reconcile: () => ({ applied: false }) });
    assert.deepEqual((await listUnknown())[0].params, params);
    await settleUnknown(key, { applied: true, value: 1 });
    assert.doesNotMatch(await storedText(), /private/);
  });

  describe("reconcile", () => {
    it("supplies the value of an effect that happened", async () => {
      await timeOut();
      assert.equal(await charge(mustNotRun, { reconcile: async (given) => ({ applied: true, value: given }) }), key);
      assert.equal(await charge(mustNotRun, { reconcile: mustNotRun }), key);
    });

    it("is told how long the attempt has been quiet", async () => {
      const reconcile = (_, { quietMs }) => (quietMs >= 5000 ? { applied: false } : undefined);
      await timeOut();
      clock.shift(4999);
      await assert.rejects(charge(mustNotRun, { reconcile }), OutcomeUnknownError);
      clock.shift(1);
      assert.equal(await charge(() => "ran", { reconcile }), "ran");
    });

    it("lets one of many callers run an effect that did not happen", async () => {
      await timeOut();
      let runs = 0;
      const calls = Promise.all(
        [10, 10, 500].map((ms) => charge(() => ++runs, { reconcile: () => wait(ms, { applied: false }) })),
      );
      await clock.pass(1000);
      assert.deepEqual(await calls, [1, 1, 1]);
    });

    it("leaves the outcome unknown when it cannot tell, fails or answers nonsense", async () => {
      await timeOut();
      await assert.rejects(charge(mustNotRun, { reconcile: () => undefined }), OutcomeUnknownError);
      await assert.rejects(
        charge(mustNotRun, { reconcile: () => Promise.reject(new Error("503")) }),
        /reconcile failed: 503/,
      );
      for (const answer of [null, false, {}, { id: "ch_1" }]) {
        await assert.rejects(charge(mustNotRun, { reconcile: () => answer }), /The answer of reconcile must be/);
      }
    });
  });

  describe("keyed", () => {
    const keyed = { keyed: { forMs: 10_000 } };

    it("allows another attempt with the same key, counting from the first", async () => {
      await timeOut(keyed);
      clock.shift(9000);
      assert.equal((await timeOut(keyed)).code, "ETIMEDOUT");
      clock.shift(1000);
      await assert.rejects(charge(mustNotRun, keyed), OutcomeUnknownError);
      assert.equal(await charge((given) => given, { keyed: { forMs: 20_000 } }), key);
    });

    it("does not let a refused retry clear the doubt about the attempt before it", async () => {
      await timeOut(keyed);
      assert.equal((await fail(new NotAppliedError(), keyed)).name, "NotAppliedError");
      await assert.rejects(charge(mustNotRun), OutcomeUnknownError);
    });

    it("shows a person the error that raised the doubt, and not a later refusal", async () => {
      await timeOut(keyed);
      await fail(new NotAppliedError(), keyed);
      assert.equal((await listUnknown())[0].reason, "an attempt ended with Error ETIMEDOUT");
    });

    it("counts from the claim, however long the attempt ran", async () => {
      for (const workMs of [50, 5000]) {
        const options = { ...keyed, scope: workMs };
        const slow = rejection(charge(() => wait(workMs).then(mustNotRun), options));
        await clock.pass(10_000);
        await slow;
        await assert.rejects(charge(mustNotRun, options), OutcomeUnknownError);
      }
    });

    it("counts from the claim of a late owner that corrects a finding", async () => {
      const owner = await frozenOwner();
      await settleUnknown(key, { applied: false });
      await clock.pass(10_000);
      await rejection(owner.wake(mustNotRun));
      await assert.rejects(charge(mustNotRun, keyed), OutcomeUnknownError);
    });

    it("can last for ever", async () => {
      await timeOut();
      clock.shift(3650 * DAY);
      assert.equal(await charge(() => "ran", { keyed: { forMs: Infinity }, waitMs: Infinity }), "ran");
    });

    it("does not run when the window closed during reconcile, or the clock was set back", async () => {
      await timeOut(keyed);
      await assert.rejects(
        charge(mustNotRun, { ...keyed, reconcile: () => void clock.shift(10_000) }),
        /no longer removes/,
      );
      await assert.rejects(charge(mustNotRun), OutcomeUnknownError);
      clock.shift(-DAY);
      await assert.rejects(charge(mustNotRun, keyed), OutcomeUnknownError);
    });
  });

  describe("a late owner", () => {
    it("is unknown while it is silent, and may still finish a record that nobody touched", async () => {
      const owner = await frozenOwner();
      await assert.rejects(charge(mustNotRun), /an attempt stopped without a result/);
      assert.equal(await owner.wake(() => "late"), "late");
      assert.equal(await charge(mustNotRun), "late");
    });

    it("cannot overwrite a settled value", async () => {
      const owner = await frozenOwner();
      await settleUnknown(key, { applied: true, value: "settled" });
      await assert.rejects(
        owner.wake(() => "late"),
        { name: "OutcomeNotRecordedError", reason: "superseded", value: "late" },
      );
      assert.equal(await charge(mustNotRun), "settled");
    });

    it("cannot free the record of its successor with a refusal", async () => {
      const owner = await frozenOwner();
      await timeOut({ keyed: { forMs: DAY } });
      await rejection(owner.wake(() => Promise.reject(new NotAppliedError())));
      await assert.rejects(charge(mustNotRun), OutcomeUnknownError);
    });

    it("corrects a finding that it had no effect, so that none follows", async () => {
      const owner = await frozenOwner();
      await settleUnknown(key, { applied: false });
      assert.equal(await owner.wake(() => "late"), "late");
      assert.equal(await charge(mustNotRun), "late");
    });

    it("does not start when it was replaced before it heard of its own claim", async () => {
      let delay = 1000;
      const swap = (...args) => runtime.store.swap(...args).then((entry) => wait(delay, entry));
      const slow = charge(mustNotRun, { store: viewOf(runtime.store, { swap }) });
      await clock.pass(500);
      delay = 0;
      assert.equal(await charge(() => "successor", { reconcile: () => ({ applied: false }) }), "successor");
      await clock.pass(1000);
      assert.equal(await slow, "successor");
    });
  });

  describe("a person", () => {
    it("lists unknown outcomes, oldest first, and settles them", async () => {
      await timeOut();
      await frozenOwnerOf("second");
      await charge(() => 1, { scope: null });
      const [first, second, ...others] = await listUnknown();
      const at = "2030-01-01T00:00:00.000Z";
      const reason = "an attempt ended with Error ETIMEDOUT";
      assert.deepEqual(first, {
        key,
        action: "charge",
        scope: "job",
        reason,
        attempts: 1,
        startedAt: at,
        lastSeenAt: at,
      });
      assert.deepEqual([second.scope, others], ["second", []]);
      await settleUnknown(first, { applied: true, value: new Date(5) });
      await settleUnknown(second.key, { applied: false });
      assert.deepEqual(await listUnknown(), []);
      assert.deepEqual(await charge(mustNotRun), new Date(5));
      assert.equal(await charge(() => "ran", { scope: "second" }), "ran");
    });

    async function frozenOwnerOf(scope) {
      clock.shift(1);
      void charge(never, { scope });
      await clock.pass(0);
      clock.shift(1000);
    }

    it("cannot settle on old news, twice, or with a vague finding", async () => {
      await timeOut();
      const [listed] = await listUnknown();
      await timeOut({ keyed: { forMs: DAY } });
      await assert.rejects(settleUnknown(listed, { applied: false }), /active after it was listed/);
      await assert.rejects(settleUnknown(key, {}), /The finding must be/);
      await settleUnknown(key, { applied: true, value: 1 });
      await assert.rejects(settleUnknown(key, { applied: false }), /it is done, not unknown/);
      await assert.rejects(settleUnknown("typo", { applied: false }), /no such record/);
      await assert.rejects(listUnknown(runtime.store), /as an option/);
    });
  });

  describe("a failing store", () => {
    it("runs nothing, and takes back a claim whose answer was lost", async () => {
      let lose = true;
      const swap = async (...args) => {
        const entry = await runtime.store.swap(...args);
        if (!lose) return entry;
        lose = false;
        throw new Error("connection reset");
      };
      await assert.rejects(
        charge(mustNotRun, { store: viewOf(runtime.store, { swap }) }),
        /StoreError: .*connection reset/,
      );
      await clock.pass(1000);
      assert.equal(await charge(() => "ran"), "ran");
    });

    it("is not waited for without end", async () => {
      const call = rejection(charge(mustNotRun, { store: viewOf(runtime.store, { swap: never }) }));
      await clock.pass(10_001);
      assert.match(String(await call), /StoreError: .*no answer in 10000 ms/);
    });

    it("is told from one that searches for long", async () => {
      const listing = (reports) =>
        viewOf(runtime.store, {
          async *listLasting(onProgress) {
            for (let step = 0; step < 5; step++) await wait(6000).then(() => reports && onProgress());
            yield* runtime.store.listLasting();
          },
        });
      await timeOut();
      const calls = [listUnknown({ store: listing(true) }), rejection(listUnknown({ store: listing(false) }))];
      await clock.pass(40_000);
      const [found, error] = await Promise.all(calls);
      assert.deepEqual([found.length, error.name], [1, "StoreError"]);
    });

    it("is offered the outcome until it takes it, while the caller gets the value in an error", async () => {
      configure({ storeTimeoutMs: 1000 });
      let down = false;
      const swap = async (...args) => (down ? assert.fail("disk full") : runtime.store.swap(...args));
      const call = rejection(charge(() => ((down = true), "receipt"), { store: viewOf(runtime.store, { swap }) }));
      await clock.pass(60_000);
      const error = await call;
      assert.match(String(error), /^OutcomeNotRecordedError: "charge" did happen.*disk full/);
      assert.deepEqual([error.value, error.reason], ["receipt", "store"]);
      await assert.rejects(charge(mustNotRun), OutcomeUnknownError);
      down = false;
      await clock.pass(1000);
      assert.equal(await charge(mustNotRun), "receipt");
    });

    it("never has a damaged or newer record taken for a missing one", async () => {
      await timeOut({ scope: "readable" });
      let revision = null;
      for (const [data, message] of [
        ['{"format":1,"sta', /is damaged/],
        ['{"format":1,"state":"failed"}', /is damaged/],
        ['{"format":2}', /Upgrade surefoot-runtime/],
      ]) {
        ({ revision } = await runtime.store.swap(`effect:${key}`, revision, { revision: data, data, ttlMs: null }));
        await assert.rejects(charge(mustNotRun), { name: "StoreError", message });
        assert.equal((await listUnknown()).length, 1);
        assert.match(runtime.warnings.at(-1), message);
      }
    });
  });

  it("does not quote a damaged record in its error", async () => {
    await runtime.store.swap(`effect:${key}`, null, { revision: "1", data: params.email, ttlMs: null });
    assert.doesNotMatch(inspect(await rejection(charge(mustNotRun))), /private/);
  });

  it("survives a logger that rejects", async () => {
    const unhandled = [];
    const note = (error) => unhandled.push(error);
    process.prependListener("unhandledRejection", note);
    configure({ warn: async () => assert.fail("the log is down") });
    await fail({}, { notApplied: mustNotRun });
    await new Promise(setImmediate);
    process.off("unhandledRejection", note);
    assert.deepEqual(unhandled, []);
  });

  it("refuses bad arguments before it claims anything", async () => {
    await assert.rejects(guardEffect({ action: "charge" }, mustNotRun), /needs `params`/);
    await assert.rejects(charge(Promise.resolve()), /second argument of guardEffect must be a function/);
    await assert.rejects(charge(mustNotRun, { keyed: true }), /keyed must be \{ forMs \}/);
    await assert.rejects(charge(mustNotRun, { leaseMs: 0 }), /leaseMs must be a whole number/);
    await assert.rejects(charge(mustNotRun, { scope: null, keepMs: 5 }), /cannot have keepMs/);
    await assert.rejects(charge(mustNotRun, { scpoe: "job" }), /An intent has no option "scpoe"/);
    assert.throws(() => configure({ stor: runtime.store }), /configure has no option "stor"/);
    assert.throws(() => configure({ store: Promise.resolve() }), /store must be made by/);
    assert.equal(await runtime.store.get(`effect:${key}`), null);
  });
});
