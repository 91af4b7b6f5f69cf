import type { Sdk } from "../types.ts";

export const pRetry: Sdk = {
  name: "p-retry",
  packages: ["p-retry"],
  handlers: [
    {
      kind: "retry",
      call: /^(default)?$/,
      at: "0",
      definition: ["1"],
      runsOnceWith: ["retries", 0],
      retryFilter: ["shouldRetry", "onFailedAttempt"],
      filterSince: "6.1",
      changing: { "0": "attempt" },
    },
  ],
};
