import assert from "node:assert/strict";
import {
  configure,
  guardDecision,
  observe,
  restoreDecision,
  saveDecision,
  StaleDecisionError,
} from "../../runtime/src/index.ts";
import { useClock, wait } from "./support/clock.ts";
import { mustNotRun, never, rejection, useFreshRuntime } from "./support/helpers.ts";

describe("guardDecision", () => {
  const runtime = useFreshRuntime();
  const clock = useClock();
  const action = "refund";
  let world, audits;
  const see = (name, options?) => observe(name, () => world[name], options);
  const outcomes = () => audits.map(({ outcome, reason }) => `${outcome}: ${reason}`);

  beforeEach(() => {
    world = { order: "paid", price: 10, address: "1 Secret Street" };
    audits = [];
    configure({ audit: (record) => audits.push(record) });
  });

  it("acts on fresh inputs, and names every one that changed", async () => {
    const inputs = [await see("order"), await see("price"), await see("address")];
    assert.equal(await guardDecision({ action, inputs }, (now) => now.inputs[1].value), 10);
    Object.assign(world, { order: "disputed", address: "elsewhere" });
    const error = await rejection(guardDecision({ action, inputs }, mustNotRun));
    assert.ok(error instanceof StaleDecisionError);
    assert.deepEqual([error.action, error.changed], [action, ["order", "address"]]);
    assert.deepEqual(outcomes(), ["acted: every check passed", "stale: changed: order, address"]);
  });

  it("takes a version by its field's name, and compares the value where there is no such field", async () => {
    world.order = { rev: 1, note: "a" };
    const [versioned, misspelt] = [await see("order", { version: "rev" }), await see("order", { version: "ver" })];
    world.order.note = "b";
    assert.equal(await guardDecision({ action, inputs: [versioned] }, (now) => now.inputs[0].version), 1);
    await assert.rejects(guardDecision({ action, inputs: [misspelt] }, mustNotRun), StaleDecisionError);
    world.order.rev = 2;
    await assert.rejects(guardDecision({ action, inputs: [versioned] }, mustNotRun), StaleDecisionError);
  });

  it("does not act when an input cannot be read again", async () => {
    const inputs = [await see("order")];
    world = null;
    await assert.rejects(guardDecision({ action, inputs }, mustNotRun), TypeError);
    assert.deepEqual(outcomes(), ["failed: TypeError"]);
  });

  it("trusts an input within maxAgeMs, but not later, under a lock or after the clock is set back", async () => {
    const inputs = [await see("price", { maxAgeMs: 1000 })];
    world.price = 11;
    await clock.pass(999);
    assert.equal(await guardDecision({ action, inputs }, () => "acted"), "acted");
    await assert.rejects(guardDecision({ action, inputs, lock: "l" }, mustNotRun), StaleDecisionError);
    await clock.pass(1);
    await assert.rejects(guardDecision({ action, inputs }, mustNotRun), StaleDecisionError);
    clock.shift(-5000);
    await assert.rejects(guardDecision({ action, inputs }, mustNotRun), StaleDecisionError);
  });

  it("needs a plain yes from authorize and from each invariant, which see the refreshed inputs", async () => {
    const inputs = [await see("price", { onChange: "refresh" })];
    const invariants = { positive: () => true, affordable: async (now) => now.inputs[0].value <= 20 };
    world.price = 20;
    assert.equal(
      await guardDecision({ action, inputs, invariants, authorize: () => true }, (now) => now.inputs[0].value),
      20,
    );
    for (const answer of [false, undefined, "no"]) {
      await assert.rejects(guardDecision({ action, inputs, authorize: () => answer }, mustNotRun), { by: "authorize" });
      await assert.rejects(guardDecision({ action, inputs, invariants: [() => answer] }, mustNotRun), {
        by: "invariant",
      });
    }
    assert.match(runtime.warnings[0], /authorize of "refund" returned undefined, which counts as no/);
    world.price = 21;
    await assert.rejects(guardDecision({ action, inputs, invariants }, mustNotRun), {
      name: "DecisionRefusedError",
      invariant: "affordable",
    });
    assert.equal(outcomes().at(-1), "refused: refreshed: price; refused by invariant affordable");
  });

  it("takes one invariant alone, and names those in a list after their functions", async () => {
    const withinLimit = () => false;
    for (const invariants of [withinLimit, [() => true, withinLimit]]) {
      await assert.rejects(guardDecision({ action, inputs: [], invariants }, mustNotRun), { invariant: "withinLimit" });
    }
    assert.equal(await guardDecision({ action, inputs: [], invariants: () => true }, () => "acted"), "acted");
  });

  it("checks the outcome, and keeps the value when that fails", async () => {
    const verified = (verify) => guardDecision({ action, inputs: [], verify }, () => "receipt");
    assert.equal(await verified((value) => value === "receipt"), "receipt");
    await assert.rejects(
      verified(() => false),
      { name: "VerificationError", value: "receipt" },
    );
    const cause = new Error("offline");
    await assert.rejects(
      verified(() => Promise.reject(cause)),
      { name: "VerificationError", value: "receipt", cause },
    );
    assert.deepEqual(
      audits.map((record) => record.outcome),
      ["acted", "unverified", "unverified"],
    );
  });

  it("replans outside the lock, and checks the new plan in its turn", async () => {
    const inputs = [await see("price", { onChange: "replan" })];
    const plans = [];
    world.price = 11;
    const replan = async ({ inputs: [price], changed }) => {
      plans.push([price.value, changed]);
      const rival = { action: "rival", inputs: [], lock: "l", waitMs: 0, store: { ...runtime.store }, audit: () => {} };
      await guardDecision(rival, () => (world.price = 12));
    };
    assert.equal(await guardDecision({ action, inputs, lock: "l", replan }, (now) => now.inputs[0].value), 12);
    assert.deepEqual(plans, [
      [11, ["price"]],
      [12, ["price"]],
    ]);
    assert.deepEqual(outcomes(), ["acted: replanned: price; replanned: price"]);
  });

  it("gives what replan returned to the person, the invariants and the act", async () => {
    const inputs = [await see("price", { onChange: "replan" }), await see("order", { onChange: "approve" })];
    world.price = 11;
    const decision = {
      replan: ({ inputs: [price] }) => ((world.order = "shipped"), price.value * 2),
      approve: ({ plan }) => plan === 22,
      invariants: ({ plan }) => plan === 22,
    };
    assert.equal(await guardDecision({ action, inputs, ...decision }, ({ plan }) => plan), 22);
  });

  it("stops replanning at the bound, or when replan gives up", async () => {
    const inputs = [await see("price", { onChange: "replan" })];
    world.price = 100;
    await assert.rejects(
      guardDecision({ action, inputs, replan: () => world.price++ }, mustNotRun),
      StaleDecisionError,
    );
    assert.equal(world.price, 103);
    await assert.rejects(
      guardDecision({ action, inputs, replan: mustNotRun, maxReplans: 0 }, mustNotRun),
      StaleDecisionError,
    );
    await assert.rejects(guardDecision({ action, inputs, replan: () => false }, mustNotRun), StaleDecisionError);
  });

  it("asks a person, whose yes covers only what they saw", async () => {
    const inputs = [await see("price", { onChange: "approve" }), await see("order")];
    world.price = 11;
    assert.equal(await guardDecision({ action, inputs, approve: () => true }, () => "acted"), "acted");
    await assert.rejects(guardDecision({ action, inputs, approve: () => false }, mustNotRun), { by: "approve" });
    const slowYes = async () => ((world.order = "disputed"), true);
    await assert.rejects(guardDecision({ action, inputs, approve: slowYes }, mustNotRun), { changed: ["order"] });
    await assert.rejects(guardDecision({ action, inputs, approve: mustNotRun }, mustNotRun), StaleDecisionError);
  });

  it("shows the person the new plan when both are asked for", async () => {
    const inputs = [await see("price", { onChange: "approve" }), await see("order", { onChange: "replan" })];
    Object.assign(world, { price: 11, order: "shipped" });
    const steps = [];
    const step = (name) => () => steps.push(name) > 0;
    await guardDecision({ action, inputs, replan: step("replan"), approve: step("approve") }, step("act"));
    assert.deepEqual(steps, ["replan", "approve", "act"]);
  });

  it("audits versions and times, and values only when asked", async () => {
    const inputs = [await see("address"), await see("price", { version: (price) => price, onChange: "refresh" })];
    world.price = 11;
    await clock.pass(1000);
    const acting = guardDecision({ action, inputs, id: "d1" }, () => wait(1000));
    await clock.pass(1000);
    await acting;
    const [start, check, end] = [0, 1, 2].map((second) => `2030-01-01T00:00:0${second}.000Z`);
    const versions = (price, readAt) => [
      { name: "address", version: inputs[0].version, readAt },
      { name: "price", version: price, readAt },
    ];
    assert.deepEqual(audits[0], {
      ...{ format: 1, id: "d1", action, outcome: "acted", reason: "refreshed: price" },
      ...{ observed: versions(10, start), atExecution: versions(11, check) },
      ...{ decidedAt: start, executedAt: check, finishedAt: end },
    });
    await rejection(guardDecision({ action, inputs }, () => Promise.reject(new RangeError(world.address))));
    assert.equal(outcomes()[1], "unknown: refreshed: price; RangeError");
    assert.doesNotMatch(JSON.stringify(audits), /Secret/);
    await guardDecision({ action, inputs, auditValues: true }, () => {});
    assert.equal(audits[2].observed[0].value, world.address);
  });

  it("does not let a broken audit hide the act", async () => {
    const audit = () => Promise.reject(new Error("disk full"));
    assert.equal(await guardDecision({ action, inputs: [], audit }, () => "acted"), "acted");
    assert.match(runtime.warnings.join(), /audit record .* was not written: disk full/);
  });

  it("does not let an audit that hangs hold back the act's value", async () => {
    const acting = guardDecision({ action, inputs: [], audit: never }, () => "acted");
    await clock.pass(10_001);
    assert.equal(await acting, "acted");
    assert.match(runtime.warnings.join(), /audit record .* was not written: no answer/);
  });

  it("refuses bad arguments before it acts", async () => {
    const seen = await see("price", { onChange: "replan" });
    const refused = (decision, message) =>
      assert.rejects(guardDecision({ action, inputs: [], ...decision }, mustNotRun), message);
    await refused({ inputs: [seen] }, /so the decision needs `replan`/);
    await refused({ inputs: [{ ...seen }] }, /use saveDecision and restoreDecision/);
    await refused({ inputs: undefined }, /inputs must be an array/);
    await refused({ lock: "" }, /lock must be a non-empty string/);
    await refused({ invariants: { cap: true } }, /The invariant "cap" must be a function/);
    await refused({ invariants: new Map() }, /invariants must be a function, or/);
    await refused({ lock: "l", store: {} }, /store must be made by/);
    await refused({ invariant: () => false }, /A decision has no option "invariant"/);
  });

  describe("saved as JSON", () => {
    const version = (price) => price;
    const readers = {
      order: () => ({ status: world.order, at: Math.random() }),
      price: { read: () => world.price, version },
    };
    let text;

    beforeEach(async () => {
      const order = await observe("order", readers.order, { fields: ["status"], maxAgeMs: 60_000 });
      const price = await see("price", { version, onChange: "refresh" });
      text = JSON.stringify(saveDecision({ action, inputs: [order, price], lock: "l", id: "d1" }));
    });

    it("keeps its id, lock, fields and answers, but no values", async () => {
      assert.doesNotMatch(text, /paid/);
      world.price = 11;
      const restored = restoreDecision(text, readers);
      assert.equal(restored.lock, "l");
      assert.equal(
        await guardDecision(restored, (now) => `${now.inputs[0].value.status} ${now.inputs[1].value}`),
        "paid 11",
      );
      world.order = "disputed";
      await assert.rejects(guardDecision(restoreDecision(JSON.parse(text), readers), mustNotRun), StaleDecisionError);
      assert.deepEqual(
        audits.map((record) => record.id),
        ["d1", "d1"],
      );
    });

    it("does not act without the checks that it had", async () => {
      const checks = { authorize: () => true, invariants: [() => true], verify: () => true };
      const restored = restoreDecision(saveDecision({ action, inputs: [], ...checks }), {});
      assert.deepEqual(saveDecision(restored).needs, Object.keys(checks));
      for (const name of Object.keys(checks)) {
        const lacking = guardDecision({ ...restored, ...checks, [name]: undefined }, mustNotRun);
        await assert.rejects(lacking, {
          message: `"refund" was saved with \`${name}\`. Add that to the restored decision.`,
        });
      }
      assert.equal(await guardDecision({ ...restored, ...checks }, () => "acted"), "acted");
    });

    it("is refused when it cannot be checked as it was made", async () => {
      assert.throws(
        () => restoreDecision(text, { order: readers.order }),
        /input "price". Give restoreDecision a reader/,
      );
      assert.throws(() => restoreDecision(text, { ...readers, price: () => 10 }), /observed with a `version`/);
      assert.throws(() => restoreDecision({ ...JSON.parse(text), format: 2 }, readers), /Upgrade surefoot-runtime/);
      for (const junk of [text.slice(0, -5), null, {}, { ...JSON.parse(text), inputs: [{}] }]) {
        assert.throws(() => restoreDecision(junk, readers), /not a saved decision/);
      }
      const twice = [await see("order"), await see("order")];
      assert.throws(() => saveDecision({ action, inputs: twice }), /have the same name/);
    });
  });
});
