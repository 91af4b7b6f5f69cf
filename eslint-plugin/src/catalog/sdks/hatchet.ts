import type { Sdk } from "../types.ts";

const task = {
  kind: "job",
  at: "0.fn",
  name: ["0.name"],
  definition: ["0"],
  scope: ["1.workflowRunId()"],
  changing: { "1.retryCount": "attempt" },
} as const;
const pause = { distinctive: true, durable: true } as const;

export const hatchet: Sdk = {
  name: "Hatchet",
  packages: ["@hatchet-dev/typescript-sdk"],
  clientNames: /^hatchet$/i,
  calls: [
    { ...pause, match: /(^|\.)(ctx|DurableContext)\.sleep(For|Until)$/, does: "wait" },
    { ...pause, match: /(^|\.)(ctx|DurableContext)\.waitFor(Event)?$/, does: "person" },
  ],
  handlers: [
    { ...task, call: /\.task$/, runsOnceWith: ["retries", 0] },
    // It is replayed after a wait, whatever its `retries`.
    { ...task, call: /\.durableTask$/ },
  ],
};
