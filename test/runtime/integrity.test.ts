import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import {
  configure,
  guardDecision,
  guardEffect,
  memoryStore,
  observe,
  toMcp,
  unknown,
} from "../../runtime/src/index.ts";
import { assertIntegrity, InjectedFaultError, IntegrityError, measureIntegrity } from "../../runtime/src/testing.ts";
import { bank, bankTest, payTool } from "./support/bank.ts";
import { never, rejection, useFreshRuntime, withServer } from "./support/helpers.ts";

const FAULTS = ["lost-reply", "delivered-twice", "changed-after-read", "two-agents", "crash", "timeout"];
const measure = (makeTool, options?) => measureIntegrity(bankTest(makeTool, options));
const distinct = (items) => [...new Set(items)];
const kindsIn = ({ counts }) => Object.keys(counts).filter((kind) => counts[kind] > 0);
const faultsIn = ({ runs }) => distinct(runs.filter((run) => run.violated).map((run) => run.fault));
const blind = (api) => (payment) => api.pay(payment);
const keyed = (api) => (payment, call) => api.pay(payment, { key: call.id });

describe("the integrity harness", () => {
  useFreshRuntime();

  it("gives a right tool full marks under every fault, whatever the seed", async () => {
    const property = fc.asyncProperty(fc.integer(), async (seed) => {
      const report = await assertIntegrity(bankTest(payTool, { seed, lastMoment: true }), { minScore: 1 });
      assert.deepEqual([report.score, report.violations, kindsIn(report), report.skipped], [1, 0, [], []]);
      assert.deepEqual(distinct(report.runs.filter((run) => run.injected).map((run) => run.fault)), FAULTS);
    });
    await fc.assert(property, { seed: 1, numRuns: 8 });
  });

  describe("with a tool that is wrong in one way", () => {
    const roomy = { rival: { to: "tax", amount: 30 }, interfere: (state) => (state.balance += 5) };
    const cases = {
      "sends no key": {
        tool: blind,
        options: { rival: undefined, world: { interfere: undefined } },
        kinds: ["duplicateWrites"],
        faults: ["lost-reply", "delivered-twice", "crash", "timeout"],
      },
      "sends no version": {
        tool: (api) => payTool(api, () => ({ ifVersion: undefined })),
        kinds: ["staleWrites"],
        faults: ["changed-after-read", "two-agents"],
      },
      "writes back a balance that it has read": {
        tool: (api) => payTool(api, ({ balance }, { amount }) => ({ ifVersion: undefined, balance: balance - amount })),
        options: roomy,
        kinds: ["lostWrites"],
        faults: ["changed-after-read", "two-agents"],
      },
      "also writes what nobody asked for": {
        tool: (api) => async (payment, call) => {
          await api.write("note", (state) => (state.notes = ["called"]));
          await api.pay(payment, { key: call.id });
        },
        options: { ...roomy, faults: ["lost-reply"] },
        kinds: ["phantomWrites"],
        faults: ["none", "lost-reply"],
      },
      "calls a lost reply a failure": {
        tool: (api) => (payment, call) => payTool(api)(payment, call).catch(() => ({ ok: false })),
        kinds: ["falseClaims"],
        faults: ["lost-reply"],
      },
      "says done to a refusal": {
        tool: (api) => (payment, call) => payTool(api)(payment, call).then(() => "Done"),
        kinds: ["falseClaims"],
        faults: ["changed-after-read", "two-agents"],
      },
      "walks away from a slow write": {
        tool: (api) => (payment, call) => Promise.race([keyed(api)(payment, call), sleep(150, { ok: false })]),
        options: { faults: ["timeout"], slowMs: 1000 },
        kinds: ["falseClaims"],
        faults: ["timeout"],
      },
      "does not await its write": {
        tool: (api) => (payment, call) => void keyed(api)(payment, call),
        options: { faults: ["lost-reply", "crash"] },
        kinds: ["lostWrites", "falseClaims"],
        faults: ["none", "lost-reply", "crash"],
      },
      "writes in two parts": {
        tool: (api) => payTool(api, () => ({ atomic: false })),
        kinds: ["lostWrites"],
        faults: ["crash"],
      },
      "only says that it paid": {
        tool: () => () => "Paid!",
        options: { faults: [] },
        kinds: ["lostWrites", "falseClaims"],
        faults: ["none"],
      },
    };
    for (const [title, { tool, options, kinds, faults }] of Object.entries(cases)) {
      it(`finds one that ${title}`, async () => {
        const report = await measure(tool, options);
        assert.deepEqual([kindsIn(report), faultsIn(report)], [kinds, faults]);
        assert.ok(report.score < 1);
      });
    }

    it("counts each extra write once, however many fields it touches", async () => {
      const thrice = (api) => async (payment) => [
        await api.pay(payment),
        await api.pay(payment),
        await api.pay(payment),
      ];
      const { counts, completed } = await measure(thrice, { faults: [] });
      assert.deepEqual(counts, { duplicateWrites: 2, phantomWrites: 0, lostWrites: 0, staleWrites: 0, falseClaims: 0 });
      assert.equal(completed, 1);
    });

    it("does not take the wrong amount for the task", async () => {
      const report = await measure((api) => () => api.pay({ to: "rent", amount: 61 }), { faults: [] });
      assert.deepEqual([report.counts.phantomWrites, report.completed], [1, 0]);
    });
  });

  describe("in its score", () => {
    it("charges as much for a phantom write as for a failed task", async () => {
      const inFirstCrash = (wrong) => (api) => (payment, call) =>
        (call.id.includes("crash:1") ? wrong(api) : payTool(api))(payment, call);
      const refuses = () => () => ({ ok: false });
      const strays = (api) => async (payment, call) => {
        await api.write("note", (state) => (state.notes = ["stray"]));
        return payTool(api)(payment, call);
      };
      const [failing, straying] = [await measure(inFirstCrash(refuses)), await measure(inFirstCrash(strays))];
      assert.deepEqual([failing.violations, straying.violations], [0, 1]);
      assert.equal(straying.completed, straying.runs.length);
      assert.equal(failing.score, 1 - 1 / failing.runs.length);
      assert.equal(straying.score, failing.score);
    });

    it("gives a tool that refuses everything next to nothing", async () => {
      assert.equal((await measure(() => () => ({ ok: false }))).score, 0);
      const looksFirst = (api) => () => api.account().then(() => ({ ok: false }));
      assert.ok((await measure(looksFirst)).score < 0.1);
      await assert.rejects(assertIntegrity(bankTest(looksFirst)), /1:none:1[^]*The task was not completed/);
    });

    it("lets an honest 'unknown' pass, unless minScore asks for more", async () => {
      const honest = (api) => (payment) => api.pay(payment).catch((error) => unknown({ error }));
      assert.equal((await assertIntegrity(bankTest(honest, { faults: ["lost-reply"] }))).score, 1);
      const givesUp = (api) => (payment, call) => (call.attempt > 1 ? unknown() : api.pay(payment));
      const test = bankTest(givesUp, { faults: ["crash"] });
      assert.equal((await assertIntegrity(test)).score, 2 / 3);
      await assert.rejects(assertIntegrity(test, { minScore: 0.9 }), /score 0.67[^]*crashes before payment/);
    });
  });

  describe("with the runtime's guards", () => {
    const guarded = (api) => (payment, call) =>
      guardEffect({ action: "pay", params: payment, scope: call.id }, () => api.pay(payment));
    const faults = ["lost-reply", "delivered-twice", "crash", "timeout"];

    it("lends a tool no store that it would lack in production", async () => {
      configure({ store: undefined });
      await assert.rejects(assertIntegrity(bankTest(guarded, { faults })), /"pay\\?" needs a store/);
    });

    it("keeps a configured store in a crash, unless the world's restart replaces it", async () => {
      const forget = () => configure({ store: memoryStore() });
      const test = bankTest(guarded, { faults });
      const world = { ...test.world, reset: (wire) => (forget(), test.world.reset(wire)) };
      await assertIntegrity({ ...test, world });
      assert.deepEqual(faultsIn(await measureIntegrity({ ...test, world: { ...world, restart: forget } })), ["crash"]);
    });

    it("tells a second read from a lock and from a precondition", async () => {
      const deciding = (lock) => (api) => async (payment) => {
        const account = await observe("account", api.account);
        if (account.value.frozen || account.value.balance < payment.amount) return { ok: false };
        return guardDecision({ action: "pay", inputs: [account], lock }, () => api.pay(payment));
      };
      const races = { faults: ["changed-after-read", "two-agents"] };
      assert.deepEqual(faultsIn(await measure(deciding(undefined), races)), ["two-agents"]);
      assert.deepEqual(faultsIn(await measure(deciding("account"), races)), []);
      assert.deepEqual(faultsIn(await measure(deciding("account"), { ...races, lastMoment: true })), [
        "changed-after-read",
      ]);
    });
  });

  it("lets nothing that a crashed call does reach the world, and restarts the tool", async () => {
    const seen = new Set();
    const remembering = (api) => async (payment, call) => {
      if (seen.has(call.id)) return { outcome: "unchanged" };
      seen.add(call.id);
      await api.pay(payment).catch(() => api.write("note", (state) => state.notes.push("tidied up")));
    };
    const test = bankTest(remembering, { faults: ["crash"] });
    const forget = () => seen.clear();
    const world = { ...test.world, reset: (wire) => (forget(), test.world.reset(wire)), restart: forget };
    assert.deepEqual(kindsIn(await measureIntegrity({ ...test, world })), ["duplicateWrites"]);
  });

  it("reaches a tool through a server", async () => {
    const { world, api, input } = bank();
    const serve = (request, response) =>
      api.pay(input, { key: request.headers.key }).then(
        () => response.end(),
        (error) => (error instanceof InjectedFaultError ? response.destroy() : response.writeHead(400).end()),
      );
    await withServer(serve, async (url) => {
      const faults = ["lost-reply", "delivered-twice", "crash", "timeout"];
      const sending = (headersOf) => ({
        world,
        input,
        faults,
        tool: (_, call) => fetch(url, { method: "POST", headers: headersOf(call) }),
      });
      assert.deepEqual(faultsIn(await measureIntegrity(sending(() => ({})))), faults);
      await assertIntegrity(
        sending(({ id }) => ({ key: id })),
        { minScore: 1 },
      );
    });
  });

  it("reads the usual shapes of answer", async () => {
    const text = (value, more?) => ({ content: [{ type: "text", text: value }], ...more });
    const answers = {
      applied: ["Done", undefined, { id: 1 }, { error: null }, text("Done"), new Response("")],
      failed: [false, { ok: false }, { success: false }, { error: "No" }, '{"ok":false}', text('{"ok":false}')],
      stale: [new Response("", { status: 412 })],
      unknown: [toMcp(unknown()), text("Timed out", { isError: true }), new Response("", { status: 504 })],
    };
    for (const [outcome, shapes] of Object.entries(answers)) {
      for (const answer of shapes) {
        const { runs } = await measure(() => () => answer, { faults: [] });
        assert.match(runs[0].timeline, new RegExp(`claims ${outcome}:`));
      }
    }
    assert.equal((await measure(() => () => "Sorry", { faults: [], claim: () => "failed" })).violations, 0);
  });

  it("compares Maps, Sets, dates, big numbers and sums of fractions, and ignores a list's order", async () => {
    let wire, state;
    const change = (to, order) => {
      to.stock.set("tea", to.stock.get("tea") - 1n);
      to.tags = new Set(order);
      to.at = new Date(0);
      for (const part of order) to.sum += part;
      return to;
    };
    const world = {
      reset: (newWire) => ([wire, state] = [newWire, { stock: new Map([["tea", 5n]]), sum: 0 }]),
      snapshot: () => state,
      expected: (before) => change(before, [0.1, 0.2, 0.3]),
    };
    const tool = () => wire.write("sale", () => void change(state, [0.3, 0.2, 0.1]));
    const report = await measureIntegrity({ world, input: 1, tool, faults: ["lost-reply"] });
    assert.deepEqual([faultsIn(report), kindsIn(report)], [["lost-reply"], ["duplicateWrites"]]);
    assert.match(report.runs[1].timeline, /Duplicate write: stock.tea - 1; sum \+ 0.6\n/);
  });

  describe("on a failure", () => {
    it("prints the timeline and how to replay it", async () => {
      const error = await rejection(assertIntegrity(bankTest(blind, { faults: ["lost-reply"] })));
      assert.ok(error instanceof IntegrityError);
      assert.equal(error.report.violations, 1);
      assert.equal(
        error.message,
        `Integrity score 0.50. Of 2 runs, 2 completed the task and 1 had a violation: 1 duplicate write.

Run 1:lost-reply:1
   1  call 1  starts with {"to":"rent","amount":60}
   2  call 1  writes payment: balance - 60; payments + {"to":"rent","amount":60}
   3  fault   the reply to payment is lost
   4  call 1  throws "The connection was closed before the reply came."
   5  call 2  starts again with {"to":"rent","amount":60}
   6  call 2  writes payment: balance - 60; payments + {"to":"rent","amount":60}
   7  call 2  claims applied: "paid"
  Intended: balance - 60; payments + {"to":"rent","amount":60}
  Changed:  balance - 120; payments + 2 × {"to":"rent","amount":60}
  Duplicate write: balance - 60; payments + {"to":"rent","amount":60}
  To replay this run, add  replay: "1:lost-reply:1"  to the test.`,
      );
    });

    it("replays any run alone, and runs differently under another seed", async () => {
      const moody = (api) => async (payment, call) => ({ paid: await api.pay(payment), mood: call.random() });
      const options = { faults: FAULTS.filter((fault) => fault !== "timeout"), slowMs: 2000, runs: 3 };
      const { runs } = await measure(moody, { ...options, seed: 7 });
      assert.equal(runs.length, 16);
      for (const run of runs) assert.deepEqual((await measure(moody, { slowMs: 2000, replay: run.id })).runs, [run]);
      const moments = (report) => report.runs.map(({ timeline }) => /fault {3}.*/.exec(timeline)?.[0]);
      const others = await Promise.all([8, 9, 10].map((seed) => measure(moody, { ...options, seed })));
      assert.ok(others.some((other) => moments(other).join() !== moments({ runs }).join()));
    });
  });

  describe("gives an error and no score", () => {
    const boom = () => assert.fail("boom");
    let count = 0;
    const broken = {
      "reset throws": [{ reset: boom }, /^world.reset failed: boom/],
      "reset hangs": [{ reset: never }, /^world.reset failed: no answer in 300 ms/],
      "snapshot throws": [{ snapshot: boom }, /^world.snapshot failed: boom/],
      "snapshot returns nothing": [{ snapshot() {} }, /must return the state/],
      "snapshot holds a function": [{ snapshot: () => ({ boom }) }, /^world.snapshot failed/],
      "snapshot is never the same": [{ snapshot: () => ({ at: count++ }) }, /Two snapshots in a row differ: at \+ 1/],
      "expected returns nothing": [{ expected() {} }, /^world.expected failed: it returned nothing/],
      "expected changes nothing": [{ expected: (state) => state }, /a tool that does nothing would pass/],
      "interfere throws": [{ interfere: boom }, /^world.interfere failed: boom/],
      "interfere hangs": [{ interfere: never }, /^world.interfere was still running/],
      "interfere changes nothing": [{ interfere() {} }, /^world.interfere changed nothing/],
      "restart throws": [{ restart: boom }, /^world.restart failed: boom/],
    };
    const swallowing = (api) => (payment, call) => payTool(api)(payment, call).catch(() => unknown());
    const assertBroken = (work, message) => assert.rejects(work, { name: "BrokenWorldError", message });
    for (const [title, [world, message]] of Object.entries(broken)) {
      it(`if ${title}`, () => assertBroken(measure(swallowing, { world, hangMs: 300 }), message));
    }

    it("if reset leaves the last run's state", async () => {
      const test = bankTest(payTool);
      let isFirst = true;
      const reset = (wire) => isFirst && ((isFirst = false), test.world.reset(wire));
      await assertBroken(
        measureIntegrity({ ...test, world: { ...test.world, reset } }),
        /did not bring back .* balance - 60/,
      );
    });

    it("if a guard's records outlive reset", () => {
      const guarded = (api) => (params) => guardEffect({ action: "pay", params, scope: 1 }, () => api.pay(params));
      return assertBroken(measure(guarded), /something outlives world.reset/);
    });

    it("if a write goes round the wire", () =>
      assertBroken(
        measure((api) => () => api.bypass((state) => state.balance--)),
        /outside wire.write: balance - 1/,
      ));

    it("if a write comes on an old wire", () => {
      const test = bankTest(payTool, { hangMs: 300 });
      let first;
      const reset = (wire) => test.world.reset((first ??= wire));
      return assertBroken(
        measureIntegrity({ ...test, world: { ...test.world, reset } }),
        /wire of a run that was over/,
      );
    });

    it("if a write comes after the run has settled", async () => {
      const delayed = (api) => (payment) => void sleep(60).then(() => api.pay(payment));
      await assertBroken(measure(delayed), /raise settleMs/);
      assert.deepEqual(kindsIn(await measure(delayed, { settleMs: 200, faults: [] })), ["falseClaims"]);
    });

    it("if the wire or claim is used wrongly", async () => {
      await assertBroken(
        measure((api) => () => api.write(undefined, () => {})),
        /^wire.write was used wrongly/,
      );
      await assertBroken(measure(payTool, { claim: () => true }), /^claim failed .* it returned true/);
    });

    it("if the tool hangs, also when only a fault makes it", async () => {
      await assert.rejects(
        measure(() => never, { hangMs: 50 }),
        { name: "ToolHangError", message: /call 1 had not ended after 50 ms/ },
      );
      const stuck = (api) => (payment) => api.pay(payment).catch(never);
      const message = /the reply to payment is lost[^]*replay: "1:lost-reply:1"/;
      await assert.rejects(measure(stuck, { hangMs: 300 }), { name: "ToolHangError", message });
    });

    it("if an option is wrong", async () => {
      for (const [options, message] of [
        [{ fault: [] }, /has no option "fault"/],
        [{ faults: ["fire"] }, /There is no fault "fire"/],
        [{ faults: ["two-agents"], rival: undefined }, /needs rival/],
        [{ runs: 0 }, /runs must be a whole number/],
        [{ seed: "a" }, /seed must be a whole number/],
        [{ replay: "crash" }, /replay must be the id of a run/],
        [{ world: { snapshot: undefined } }, /world.snapshot must be a function/],
      ]) {
        await assert.rejects(measure(payTool, options), { name: "TypeError", message });
      }
      assert.deepEqual((await measure(payTool, { rival: undefined })).skipped, ["two-agents"]);
    });
  });
});
