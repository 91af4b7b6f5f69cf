// Uses each part of an installed runtime that rests on Node itself, and prints what came of it.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { setImmediate as nextTurn } from "node:timers/promises";
import { configure, guardEffect, intentKey, withIntentScope, withLock } from "surefoot-runtime";
import { fileStore, readHandoff, writeHandoff } from "surefoot-runtime/file";

const required = createRequire(import.meta.url)("surefoot-runtime");
configure({ store: fileStore("records") });

let acts = 0;
const pay = () =>
  guardEffect({ action: "pay", params: { amount: 5n, at: new Date(0) } }, async () => ({ paid: ++acts }));
const { key, values } = await withIntentScope("turn", async () => {
  await nextTurn();
  // The CommonJS build is another copy, which must see the same scope.
  assert.equal(required.intentKey("pay", 1), intentKey("pay", 1));
  return { key: intentKey("pay", new Map([["é", 1]])), values: await Promise.all([pay(), pay()]) };
});

const locked = [];
async function hold() {
  locked.push("in");
  await withLock("account", nextTurn);
  locked.push("out");
}
await Promise.all([withLock("account", hold), withLock("account", hold)]);

await writeHandoff("plan.json", { steps: ["支払い"] });
console.log(JSON.stringify({ acts, key, values, locked, plan: (await readHandoff("plan.json")).value }));
