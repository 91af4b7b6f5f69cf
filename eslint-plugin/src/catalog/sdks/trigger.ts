import type { KeySlot } from "../key-facts.ts";
import type { Sdk } from "../types.ts";

const key = (at: string): KeySlot => ({
  at: [`${at}.idempotencyKey`],
  window: `${at}.idempotencyKeyTTL`,
  startsWork: true,
  wanted: "strict",
});
const failsIn = ["ok", "error"];

export const trigger: Sdk = {
  name: "Trigger.dev",
  isQueue: true,
  packages: ["@trigger.dev/sdk"],
  retriesItself: true,
  calls: [
    { match: /^tasks\.trigger$/, does: "send", payload: ["0", "1"], key: key("2") },
    { match: /^tasks\.triggerAndWait$/, does: "send", payload: ["0", "1"], key: key("2"), failsIn },
    { match: /^(task|schemaTask)\.trigger$/, does: "send", payload: ["0"], key: key("1") },
    { match: /^(task|schemaTask)\.triggerAndWait$/, does: "send", payload: ["0"], key: key("1"), failsIn },
    { match: /^wait\.(for|until)$/, does: "wait", durable: true },
    { match: /^wait\.forToken$/, does: "person", durable: true },
  ],
  handlers: [
    {
      kind: "job",
      call: /^(task|schemaTask|schedules\.task)$/,
      at: "0.run",
      name: ["0.id"],
      definition: ["0"],
      runsOnceWith: ["retry.maxAttempts", 1],
      scope: ["1.ctx.run.id"],
      changing: { "1.ctx.attempt.number": "attempt", "1.ctx.attempt.id": "attempt" },
    },
    {
      kind: "retry",
      call: /^retry\.onThrow$/,
      at: "0",
      definition: ["1"],
      runsOnceWith: ["maxAttempts", 1],
      changing: { "0.attempt": "attempt" },
    },
  ],
};
