import type { Sdk } from "../types.ts";

export const RETRY_HELPERS: readonly Sdk[] = [
  {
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
  },
  {
    name: "cockatiel",
    packages: ["cockatiel"],
    handlers: [
      {
        kind: "retry",
        call: /^retry\.execute$/,
        at: "0",
        name: ["retry:0"],
        onlyNamed: /^handleAll$/,
        changing: { "0.attempt": "attempt" },
      },
    ],
  },
  {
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
  },
  {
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
  },
];
