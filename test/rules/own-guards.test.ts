import assert from "node:assert/strict";
import { assertHolds, assertNoFix, findings, fixed, itReports } from "./samples.ts";

const HEAD = `import { guardEffect as guarded, intentKey, isRefusal, withIntentScope } from "surefoot-runtime";
import { tool } from "ai"; import { Worker } from "bullmq"; import Stripe from "stripe"; const stripe = new Stripe("k");\n`;
const refund = (options = "") => `stripe.refunds.create({ charge: id, amount: cents }${options})`;
const inTool = (code) =>
  `${HEAD}export const toolsFor = (turnId) => tool({ execute: async ({ id, cents }, { toolCallId }) => ${code} });`;
const guard = (options, run = `() => ${refund()}`) => `guarded({ action: "refund", ${options} }, ${run})`;
const WHOLE = "params: { id, cents }";

const [RANDOM, INCOMPLETE, RETRY] = ["no-random-idempotency-key", "no-incomplete-idempotency-key", "no-unsafe-retry"];
const reportedIn = (sample) => [RANDOM, INCOMPLETE, RETRY].flatMap((rule) => findings(rule, sample).map(() => rule));

describe("the runtime's own guards and keys", () => {
  itReports("no-unsafe-retry", {
    "a notApplied that takes a timeout": `import { guardEffect } from "surefoot-runtime";
      const didNotGo = (error) => error.code === "ECONNREFUSED" || error.code === "ETIMEDOUT";
      export const send = (id) => guardEffect({ action: "a", params: { id }, scope: id, notApplied: didNotGo }, () => post(id)); // <- openGuard`,
    "not one that takes only refusals": `import { guardEffect } from "surefoot-runtime";
      const didNotGo = (error) => error.code === "ECONNREFUSED" || error.status === 429;
      export const send = (id) => guardEffect({ action: "a", params: { id }, scope: id, notApplied: didNotGo }, () => post(id));`,
  });

  const faulty = {
    "a scope that is the tool call's id": [RANDOM, guard(`${WHOLE}, scope: toolCallId`)],
    "a random scope": [RANDOM, guard(`${WHOLE}, scope: crypto.randomUUID()`)],
    "a random scope around an unknown call": [RANDOM, guard(`${WHOLE}, scope: crypto.randomUUID()`, "() => post(id)")],
    "the time among the parameters": [RANDOM, guard("params: { id, cents, at: Date.now() }")],
    "such an ambient scope around a guard": [RANDOM, `withIntentScope(toolCallId, () => ${guard(WHOLE)})`],
    "such an ambient scope around a key": [
      RANDOM,
      `withIntentScope(toolCallId, () => ${refund(`, { idempotencyKey: intentKey("a", { id, cents }) }`)})`,
    ],
    "no parameters, for ever": [INCOMPLETE, guard("params: {}, scope: null")],
    "no parameters, in the ambient scope": [INCOMPLETE, guard("params: {}")],
    "no parameters, in the turn's scope": [INCOMPLETE, guard("params: {}, scope: turnId")],
    "no parameters, with the key passed on": [
      INCOMPLETE,
      guard("params: {}", `(key) => ${refund(", { idempotencyKey: key }")}`),
    ],
    "a key of no parameters": [INCOMPLETE, refund(`, { idempotencyKey: intentKey("refund", {}) }`)],
    "a notApplied that is always true": [RETRY, guard(`${WHOLE}, notApplied: () => true`)],
    "a notApplied that takes any Error": [
      RETRY,
      guard(`${WHOLE}, notApplied(error) { return error instanceof Error; }`),
    ],
    "a notApplied that takes whatever is left": [
      RETRY,
      guard(`${WHOLE}, notApplied: (error) => isRefusal(error) || !!error`),
    ],
  };
  for (const [title, [rule, code]] of Object.entries(faulty))
    it(`are reported for ${title}`, () => assert.deepEqual(reportedIn(inTool(code)), [rule]));

  const sound = {
    "whole parameters in the turn's scope": inTool(guard(`${WHOLE}, scope: turnId, notApplied: isRefusal`)),
    "a notApplied that picks": inTool(
      guard(`${WHOLE}, notApplied(error) { if (error.statusCode === 429) return true; }`),
    ),
    "a call that has a key of its own": inTool(
      guard("params: {}, scope: toolCallId", `() => ${refund(", { idempotencyKey: `${id}:${cents}` }")}`),
    ),
    "no parameters, in a job's own scope": `${HEAD}new Worker("q", (job) => { const { id, cents } = job.data; return ${guard("params: {}, scope: job.id")}; });`,
  };
  for (const [title, sample] of Object.entries(sound))
    it(`are left alone with ${title}`, () => assert.deepEqual(reportedIn(sample), []));

  it("gain the missing parameters", () =>
    assertHolds(fixed(inTool(guard("params: {}, scope: null")), { rule: INCOMPLETE }).text, WHOLE));

  it("come to accept only a refusal, or no error where the client retries by itself", () => {
    for (const test of ["notApplied: () => true", "notApplied() { return true; }"]) {
      const sample = (run) => `import twilio from "twilio"; ${inTool(guard(`${WHOLE}, ${test}`, run))}`;
      assertHolds(
        fixed(sample("() => twilio().messages.create({ to: id })"), { rule: RETRY }).text,
        "notApplied: isRefusal",
      );
      assertHolds(fixed(sample(), { rule: RETRY }).text, `${WHOLE} }, () =>`);
    }
  });

  it("get no scope that would be a guess", () =>
    assert.match(
      assertNoFix(RANDOM, inTool(guard(`${WHOLE}, scope: toolCallId`))),
      /Only you know what a retry keeps/,
    ));
});
