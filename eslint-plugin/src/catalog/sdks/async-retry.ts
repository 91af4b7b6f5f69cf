import type { Sdk } from "../types.ts";

export const asyncRetry: Sdk = {
  name: "async-retry",
  packages: ["async-retry"],
  handlers: [
    {
      kind: "retry",
      call: /^(default)?$/,
      at: "0",
      definition: ["1"],
      runsOnceWith: ["retries", 0],
      changing: { "1": "attempt" },
    },
  ],
};
