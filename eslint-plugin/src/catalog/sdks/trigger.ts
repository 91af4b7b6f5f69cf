import type { KeySlot } from "../key-facts.ts";
import type { Sdk } from "../types.ts";

const key = (at: string): KeySlot => ({ at: [`${at}.idempotencyKey`] });

export const trigger: Sdk = {
  name: "Trigger.dev",
  packages: ["@trigger.dev/sdk"],
  calls: [
    { match: /^tasks\.trigger(AndWait)?$/, does: "send", key: key("2") },
    { match: /^(task|schemaTask)\.trigger(AndWait)?$/, does: "send", key: key("1") },
    { match: /^wait\.(for|until)$/, does: "wait", durable: true },
    { match: /^wait\.forToken$/, does: "person", durable: true },
  ],
  handlers: [
    {
      kind: "job",
      call: /^(task|schemaTask|schedules\.task)$/,
      at: "0.run",
      name: ["0.id"],
      scope: "1.ctx.run.id",
      changing: { "1.ctx.attempt.number": "attempt", "1.ctx.attempt.id": "attempt" },
    },
  ],
};
