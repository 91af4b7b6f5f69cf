import type { Sdk } from "../types.ts";

export const hatchet: Sdk = {
  name: "Hatchet",
  packages: ["@hatchet-dev/typescript-sdk"],
  clientNames: /^hatchet$/i,
  calls: [{ match: /(^|\.)(ctx|DurableContext)\.sleep(For|Until)$/, does: "wait", distinctive: true, durable: true }],
  handlers: [
    {
      kind: "job",
      call: /\.(task|durableTask)$/,
      at: "0.fn",
      name: ["0.name"],
      definition: ["0"],
      runsOnceWith: ["retries", 0],
      scope: ["1.workflowRunId()"],
      changing: { "1.retryCount": "attempt" },
    },
  ],
};
