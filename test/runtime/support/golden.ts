// What the fixtures were made from. A released fixture is never edited: a new format gets a new file.
import assert from "node:assert/strict";
import { guardDecision, guardEffect, guardStep, guardTools, listUnknown } from "../../../runtime/src/index.ts";
import { mustNotRun } from "./helpers.ts";

export const GOLDEN_VALUE = {
  id: "ch_1",
  at: new Date(86_400_000),
  cents: 10n ** 20n,
  none: undefined,
  lines: new Map([["a", new Set([1, NaN])]]),
  bytes: [Buffer.from("é"), new Uint8Array([1])],
};

export const goldenIntent = (name, store) => ({ action: "charge", params: { name }, scope: null, store });

/** Checks a store that has been loaded with the golden records. */
export async function assertGoldenRecords(store) {
  const call = (name, run = mustNotRun) => guardEffect(goldenIntent(name, store), run);
  assert.deepEqual(await call("done"), GOLDEN_VALUE);
  const response = await call("response");
  assert.deepEqual([response.status, response.headers.get("etag"), await response.text()], [201, "1", "made"]);
  await assert.rejects(call("unknown"), /an attempt ended with Error/);
  await assert.rejects(call("running"), /an attempt stopped without a result/);
  assert.deepEqual((await listUnknown({ store })).map((effect) => effect.params.name).sort(), ["running", "unknown"]);
  assert.equal(await call("failed", () => "ran again"), "ran again");
  const locked = guardDecision({ action: "act", inputs: [], lock: "golden", store, waitMs: 0 }, mustNotRun);
  await assert.rejects(locked, { name: "WaitTimeoutError" });
}

/** A call of two keyed steps. */
export function goldenCall(orderId, turn, pay, send) {
  const execute = async () => ({
    paid: await guardStep({ action: "pay", params: { orderId }, keyed: true }, pay),
    sent: await guardStep({ action: "send", keyed: true }, send),
  });
  const { order } = guardTools({ order: { execute } }, { owner: ["alice", "chat"], turn });
  return order.execute({ orderId, note: "Thanks" }, {});
}
