import type { Sdk } from "../types.ts";

export const exponentialBackoff: Sdk = {
  name: "exponential-backoff",
  packages: ["exponential-backoff"],
  handlers: [
    {
      kind: "retry",
      call: /(^|\.)backOff$/,
      at: "0",
      definition: ["1"],
      runsOnceWith: ["numOfAttempts", 1],
      retryFilter: ["retry"],
    },
  ],
};
