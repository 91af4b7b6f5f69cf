import assert from "node:assert/strict";
import {
  configure,
  guardJob,
  guardStep,
  guardTools,
  intentKey,
  listUnknown,
  stepKey,
} from "../../runtime/src/index.ts";
import { useClock, wait } from "./support/clock.ts";
import { mustNotRun, rejection, useFreshRuntime } from "./support/helpers.ts";
import { httpError, useProvider } from "./support/provider.ts";

describe("a step", () => {
  useFreshRuntime();
  const clock = useClock();
  const api = useProvider();
  /** One delivery of a job that fails at its end, so that the next runs it again. */
  async function deliver(run, id = "job") {
    const end = await rejection(guardJob(id, async () => Promise.reject({ value: await run() })));
    if (end instanceof Error) throw end;
    return end.value;
  }
  const retried = (run) => run().catch(run).catch(run);

  it("just runs outside a guarded call, with a fresh key and no store", async () => {
    configure({ store: undefined });
    assert.deepEqual([await api.keyed({}), await api.keyed({})], [{ id: 1 }, { id: 2 }]);
  });

  it("keeps its key and its place in a retry loop", async () => {
    api.faults.push("lost", "lost");
    const run = () => retried(() => api.keyed({ cents: 1 }));
    assert.deepEqual([await deliver(run), await deliver(run), api.keys.length], [{ id: 1 }, { id: 1 }, 3]);
  });

  it("is not sent again by a retry loop if it has no key, unless it was refused", async () => {
    api.faults.push(429, "lost");
    await assert.rejects(
      deliver(() => retried(() => api.unkeyed({}))),
      { name: "OutcomeUnknownError" },
    );
    assert.equal(api.keys.length, 2);
  });

  it("acts for each of several equal steps, in turn or at once, and once", async () => {
    const run = async () => [await api.keyed({}), ...(await Promise.all([api.keyed({}), api.keyed({})]))];
    for (let delivery = 0; delivery < 2; delivery++)
      assert.deepEqual(await deliver(run), [{ id: 1 }, { id: 2 }, { id: 3 }]);
  });

  for (const [fault, sent] of [
    ["lost", "one,two"],
    [429, "two,one"],
  ]) {
    it(`does not take the place of a failed one with other words: ${fault}`, async () => {
      api.faults.push(fault);
      const run = async () => {
        for (const text of ["one", "two"]) await api.unkeyed({ to: "a", text }).catch(() => {});
      };
      await deliver(run);
      await deliver(run);
      assert.equal(api.acts.map(({ text }) => text).join(), sent);
    });
  }

  it("is known by its params in any order, and less its free text", async () => {
    await deliver(() => Promise.all(["a", "b"].map((to) => api.unkeyed({ to, htmlBody: "Hello" }))));
    const again = await deliver(() => Promise.all(["b", "a"].map((to) => api.unkeyed({ to, htmlBody: "Hi" }))));
    assert.deepEqual(again, [{ id: 2 }, { id: 1 }]);
  });

  it("gives its key to code deep inside it, and a fresh one outside", async () => {
    const [given, deep] = await deliver(() =>
      guardStep({ action: "a" }, async (key) => [key, await Promise.resolve().then(stepKey)]),
    );
    assert.equal(deep, given);
    assert.equal(new Set([given, stepKey(), ...(await deliver(() => [stepKey(), stepKey()]))]).size, 4);
  });

  it("keeps the steps inside it apart from those after it", async () => {
    const run = async () => [await guardStep({ action: "outer" }, () => api.unkeyed({})), await api.unkeyed({})];
    for (let delivery = 0; delivery < 2; delivery++) assert.deepEqual(await deliver(run), [{ id: 1 }, { id: 2 }]);
  });

  it('with ifUnknown: "retry" is tried until it is known to be done, whatever its row says', async () => {
    api.faults.push("lost");
    const run = () =>
      guardStep({ action: "book", ifUnknown: "retry" }, async () => ({ ...(await api.send({})), status: "failed" }));
    await assert.rejects(deliver(run), /socket hang up/);
    assert.deepEqual([(await deliver(run)).id, (await deliver(run)).id, await listUnknown()], [2, 2, []]);
  });

  it("asks reconcile about an unknown outcome", async () => {
    api.faults.push("lost");
    const run = () =>
      guardStep({ action: "post", reconcile: () => ({ applied: true, value: "found" }) }, () => api.send({}));
    assert.deepEqual([await deliver(() => retried(run)), api.acts.length], ["found", 1]);
  });

  it("that its tool does not wait for acts once, and is unknown if the tool gives up on it", async () => {
    const slow = () => guardStep({ action: "post" }, () => wait(1000).then(() => api.send({})));
    const execute = ({ givesUp }) => (
      void slow(),
      givesUp ? wait(10).then(() => Promise.reject(new Error("too slow"))) : "queued"
    );
    const { tool } = guardTools({ tool: { execute } }, { owner: "alice", turn: "m1" });
    const ends = [await tool.execute({}), await tool.execute({}), rejection(tool.execute({ givesUp: true }))];
    await clock.pass(2000);
    assert.deepEqual([ends[0], ends[1], JSON.parse((await ends[2]).message).outcome], ["queued", "queued", "unknown"]);
    assert.equal(api.acts.length, 2);
  });

  const error =
    (fields, message = "no") =>
    () =>
      Promise.reject(Object.assign(new Error(message), fields));
  const ENDS = {
    "a 400": [error({ status: 400 }), "runs again"],
    "a 500": [() => Promise.reject(httpError(500)), "unknown"],
    "Resend's refusal": [() => ({ data: null, error: { name: "rate_limit_exceeded", statusCode: 429 } }), "runs again"],
    "Resend's lost reply": [() => ({ data: null, error: { name: "application_error", statusCode: null } }), "unknown"],
    "Slack's refusal": [
      error({ code: "slack_webapi_platform_error", data: { error: "not_in_channel" } }),
      "runs again",
    ],
    "Slack's own fault": [error({ code: "slack_webapi_platform_error", data: { error: "fatal_error" } }), "unknown"],
    "a 200 that is not ok": [() => Response.json({ ok: false }), "runs again"],
    "a 200 whose body has the status error": [() => ({ headers: {}, data: { status: "error" } }), "runs again"],
    "a declined payment": [() => ({ status: "declined" }), "runs again"],
    "a client's lone error": [() => ({ error: "The card has expired", code: "expired_card" }), "runs again"],
    "a client's lone error of a lost reply": [() => ({ error: "Request timed out" }), "unknown"],
    "a client's failure with a 502": [() => ({ success: false, error: { status: 502 } }), "unknown"],
    "a client's failure with a 400": [() => ({ ok: false, status: 400, error: "Bad network name" }), "runs again"],
    "Slack's own fault in a 200": [() => Response.json({ ok: false, error: "internal_error" }), "unknown"],
    "a record that was made, with an error in it": [() => ({ id: "m1", error: "one attachment was left out" }), "done"],
    "a broken constraint": [error({ cause: { code: "23505" } }), "runs again"],
    "a statement that may have completed": [error({ code: "40003" }), "unknown"],
    "an invalid request": [error({ name: "SDKValidationError" }, "Input validation failed"), "runs again"],
    "an invalid response": [error({ name: "ResponseValidationError" }), "unknown"],
    "a 201": [() => new Response("made", { status: 201 }), "done"],
  };
  for (const [name, [end, expected]] of Object.entries(ENDS)) {
    it(`after ${name}: ${expected}`, async () => {
      await deliver(() => guardStep({ action: "a" }, end)).catch(() => {});
      const again = await deliver(() => guardStep({ action: "a" }, () => "runs again")).catch(() => "unknown");
      assert.equal(typeof again === "string" ? again : "done", expected);
    });
  }

  it("refuses a wrong option before it runs", async () => {
    for (const step of [
      {},
      { action: "a", key: true },
      { action: "a", keyed: false },
      { action: "a", ifUnknown: "skip" },
    ])
      await assert.rejects(guardStep(step, mustNotRun), TypeError);
  });
});

describe("a job", () => {
  const runtime = useFreshRuntime();
  const clock = useClock();
  const api = useProvider();
  const pay = () => api.unkeyed({ cents: 1 });

  it("is answered from its record, and after a day from those of its steps", async () => {
    await guardJob(["payouts", 1], pay);
    assert.deepEqual(await guardJob(["payouts", "1"], mustNotRun), { id: 1 });
    await clock.pass(25 * 60 * 60_000);
    assert.deepEqual(await guardJob(["payouts", 1], pay), { id: 1 });
  });

  it("runs once for deliveries at once", async () => {
    let runs = 0;
    const all = Promise.all([1, 2, 3].map(() => guardJob("j", () => wait(20_000, runs++).then(pay))));
    await clock.pass(21_000);
    assert.deepEqual([await all, runs], [Array(3).fill({ id: 1 }), 1]);
  });

  it("shares nothing with another job or queue, not even a doubt", async () => {
    api.faults.push("lost");
    await assert.rejects(guardJob(["payouts", 1], pay), /socket hang up/);
    await assert.rejects(guardJob(["payouts", 1], pay), { name: "OutcomeUnknownError" });
    assert.deepEqual(
      [await guardJob(["payouts", 2], pay), await guardJob(["refunds", 1], pay)],
      [{ id: 2 }, { id: 3 }],
    );
  });

  it("is a scope for keys, and a turn for an agent's tools", async () => {
    const { tool } = guardTools({ tool: { execute: pay } });
    const run = async () => [intentKey("a", {}), await tool.execute({})];
    assert.deepEqual(await guardJob("j", run), await guardJob("j", run));
    assert.equal(api.acts.length, 1);
  });

  it("may be guarded twice", async () => {
    const run = () => guardJob("j", () => guardJob("j", pay));
    assert.deepEqual([await run(), await run()], [{ id: 1 }, { id: 1 }]);
  });

  it("runs unguarded, with a warning, if an id is missing", async () => {
    assert.deepEqual(
      [await guardJob(["q", undefined], pay), await guardJob(["q", undefined], pay)],
      [{ id: 1 }, { id: 2 }],
    );
    assert.match(runtime.warnings[0], /empty id/);
  });

  it("fails at its first step if there is no store, and can be given its own", async () => {
    configure({ store: undefined });
    await assert.rejects(guardJob("j", pay), { name: "MissingStoreError" });
    assert.deepEqual(await guardJob("j", pay, { store: runtime.store }), { id: 1 });
  });
});
