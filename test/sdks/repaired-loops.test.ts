// Loops that run a model's tool calls themselves, on the real clients, before and after their fix.
import assert from "node:assert/strict";
import { join } from "node:path";
import { STORE } from "../cli/command.ts";
import { stages } from "../repaired/stages.ts";
import { LOOPS } from "../rules/loops.ts";
import { typeErrors } from "../runtime/support/compile.ts";

/** Each provider's answer with one call of `refund`, or with none. Stripe acts once for each key. */
const DRIVER = `const [refunds, faults, script] = [new Map(), [], []];
  const ANSWERS = {
    openai: (id, input) => ({ choices: [{ message: { role: "assistant", content: "Done",
      tool_calls: input && [{ id, type: "function", function: { name: "refund", arguments: JSON.stringify(input) } }] } }] }),
    anthropic: (id, input) => ({ stop_reason: input ? "tool_use" : "end_turn",
      content: [input ? { type: "tool_use", id, name: "refund", input } : { type: "text", text: "Done" }] }),
    googleapis: (id, args) => ({ candidates: [{ content: { role: "model",
      parts: [args ? { functionCall: { id, name: "refund", args } } : { text: "Done" }] } }] }),
  };
  let lastRequest;
  globalThis.fetch = async (url, { headers, body }) => {
    const provider = Object.keys(ANSWERS).find((name) => String(url).includes(name));
    if (provider) return (lastRequest = body), Response.json(ANSWERS[provider](crypto.randomUUID(), script.shift()));
    const key = new Headers(headers).get("idempotency-key") ?? Symbol();
    if (!refunds.has(key)) refunds.set(key, "re_" + refunds.size);
    if (faults.shift() === "lost") throw new TypeError("fetch failed");
    return Response.json({ id: refunds.get(key) });
  };
  const { answer } = await import("../agent.ts");
  let orders = 0;
  /** How many refunds the turns make, and whether the model hears of the last. */
  async function refundsOf(turns, fault) {
    const [before, orderId] = [refunds.size, "order" + orders++];
    faults.push(fault);
    for (const [userId, message, ...amounts] of turns) {
      script.push(...amounts.map((cents) => ({ orderId, cents })));
      await answer({ userId, messageId: orderId + message, text: "Refund me" });
    }
    return lastRequest.includes([...refunds.values()].at(-1)) ? refunds.size - before : "untold";
  }
  report({
    once: await refundsOf([["ann", 1, 500]]),
    retriedAfterLostReply: await refundsOf([["ann", 1, 500, 500]], "lost"),
    resent: await refundsOf([["ann", 1, 500], ["ann", 1, 500]]),
    twoAmounts: await refundsOf([["ann", 1, 500, 600]]),
    laterTurn: await refundsOf([["ann", 1, 500], ["ann", 2, 500]]),
    otherUser: await refundsOf([["ann", 1, 500], ["bob", 1, 500]]),
  });`;

describe("a loop that is written by hand", () => {
  const wanted = { once: 1, retriedAfterLostReply: 1, resent: 1, twoAmounts: 2, laterTurn: 2, otherUser: 2 };
  for (const [name, files] of Object.entries(LOOPS))
    it(`refunds once after a plain fix, and still compiles: ${name}`, async () => {
      const { written, safe } = await stages({ ...files, "store.ts": STORE }, DRIVER);
      assert.deepEqual(written.result, { ...wanted, retriedAfterLostReply: 2, resent: 2 });
      assert.deepEqual([safe.result, safe.reported, safe.setUp], [wanted, [], []]);
      const options = { allowImportingTsExtensions: true, exactOptionalPropertyTypes: false, lib: ["es2023", "dom"] };
      assert.equal(typeErrors([join(safe.folder, "agent.ts")], options), "");
    });
});
