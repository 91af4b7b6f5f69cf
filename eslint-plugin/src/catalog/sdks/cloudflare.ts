import type { Sdk } from "../types.ts";

export const cloudflare: Sdk = {
  name: "Cloudflare",
  packages: ["agents", "@cloudflare/ai-chat", "@cloudflare/workers-types", "cloudflare:workers"],
  globals: ["KVNamespace", "R2Bucket", "Ai"],
  clientNames: /^(kv|KV|\w+_KV|KV_\w+|AI)$/,
  calls: [
    { match: /Agent\.(schedule|scheduleEvery|queue)$/, does: "create", payload: ["0", "2"] },
    { match: /Agent\.cancelSchedule$/, does: "delete", payload: [], filter: ["0"], count: "" },
    { match: /(kv|KV\w*)\.get$/, does: "read", resource: ["0"] },
    { match: /(kv|KV\w*)\.put$/, does: "replace", resource: ["0"], payload: ["1"] },
    { match: /(kv|KV\w*)\.delete$/, does: "delete", resource: ["0"], payload: [] },
    { match: /R2Bucket\.get$/, does: "read", resource: ["0"], data: null },
    { match: /R2Bucket\.put$/, does: "replace", resource: ["0"], payload: ["1"], precondition: ["2.onlyIf"], refuses: "ifAsked" },
    { match: /(^|\.)(AI|Ai)\.run$/, does: "model" },
  ],
  handlers: [
    {
      kind: "job",
      subclass: { of: /^WorkflowEntrypoint$/, method: "run" },
      input: ["0.payload"],
      scope: "0.instanceId",
      replaysAround: "1.do",
    },
    {
      kind: "step",
      call: /(^|\.)(step|WorkflowStep)\.do$/,
      distinctive: true,
      at: "-1",
      name: ["0"],
      definition: ["1"],
      runsOnceWith: ["retries.limit", 0],
      changing: { "0.attempt": "attempt" },
    },
    { kind: "job", call: /Agent\.(schedule|scheduleEvery)$/, methodAt: "1" },
    { kind: "job", call: /Agent\.queue$/, methodAt: "0" },
    {
      kind: "retry",
      call: /Agent\.retry$/,
      at: "0",
      definition: ["1"],
      runsOnceWith: ["maxAttempts", 1],
      retryFilter: ["shouldRetry"],
      changing: { "0": "attempt" },
    },
  ],
};
