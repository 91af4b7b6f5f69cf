import type { Sdk } from "../types.ts";

const key = { put: null, wanted: "strict" } as const;

export const cloudflare: Sdk = {
  name: "Cloudflare",
  packages: ["agents", "@cloudflare/ai-chat", "@cloudflare/workers-types", "cloudflare:workers"],
  globals: ["KVNamespace", "Ai"],
  clientNames: /^(kv|KV|\w+_KV|KV_\w+|AI)$/,
  calls: [
    { match: /Agent\.schedule$/, does: "create", payload: ["0", "2"], key: { ...key, at: ["3.idempotent"] } },
    { match: /Agent\.scheduleEvery$/, does: "create", payload: ["0", "2"], isRepeatable: true },
    { match: /Agent\.queue$/, does: "create", payload: ["0", "1"], key: { ...key, at: ["2.id"], namesWork: true } },
    { match: /AgentWorkflow\.waitForApproval$/, does: "person", durable: true },
    { match: /Agent\.cancelSchedule$/, does: "delete", payload: [], filter: ["0"], count: "" },
    { match: /(kv|KV\w*)\.get$/, does: "read", resource: ["0"] },
    { match: /(kv|KV\w*)\.put$/, does: "replace", resource: ["0"], payload: ["1"] },
    { match: /(kv|KV\w*)\.delete$/, does: "delete", resource: ["0"], payload: [] },

    { match: /(^|\.)(AI|Ai)\.run$/, does: "model" },
  ],
  toolSets: /\.mcp\.getAITools$/,
  handlers: [
    {
      kind: "job",
      subclass: { of: /^(WorkflowEntrypoint|AgentWorkflow)$/, method: "run" },
      input: ["0.payload"],
      scope: ["0.instanceId"],
      contextType: /^(Agent)?Workflow(Event|Step)$/,
      reusesScope: true,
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
    { kind: "job", subclass: { of: /^DurableObject$/, method: "alarm" }, changing: { "0.retryCount": "attempt" } },
    { kind: "route", decorator: /^(unstable_)?callable$/ },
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
