import type { Sdk } from "../types.ts";

const task = { from: "@langchain/langgraph", name: "getConfig", scope: "?.configurable?.checkpoint_ns" };

const node = {
  kind: "job",
  seldomRetried: true,
  failsInAnswer: true,
  // It holds the task's id, like `executionInfo.taskId`, which the types of older versions lack.
  scope: ["1.configurable?.checkpoint_ns"],
  scopeType: "string | undefined",
  scopeImport: task,
  contextType: /RunnableConfig$/,
  changing: { "1.executionInfo.nodeAttempt": "attempt" },
} as const;

const item = ["0", "1"];

export const langgraph: Sdk = {
  name: "LangGraph",
  packages: ["@langchain/langgraph", "@langchain/langgraph-checkpoint*"],
  clientNames: /^config\.store$/,
  isSharedByRuns: true,
  signals: /^(interrupt|NodeInterrupt|GraphInterrupt|ParentCommand)$/,
  calls: [
    { match: /^interrupt$|^NodeInterrupt$/, does: "person", durable: true, restarts: task, synchronous: true },
    { match: /[sS]tore(\.from\w+)?\.get$/, does: "read", resource: item },
    { match: /[sS]tore(\.from\w+)?\.put$/, does: "replace", resource: item, payload: ["2"] },
    { match: /[sS]tore(\.from\w+)?\.delete$/, does: "delete", resource: item, payload: [] },
  ],
  handlers: [
    { ...node, call: /(^|\.)addNode$/, at: "1", name: ["0"] },
    { ...node, call: /(^|\.)(addNode|addSequence)$/, at: "0.[].1" },
    { ...node, call: /(^|\.)(addNode|addSequence)$/, at: "0.[]" },
    { ...node, functionType: /^GraphNode$/ },
    { kind: "step", seldomRetried: true, failsInAnswer: true, call: /^task$/, at: "1", name: ["0"] },
    { kind: "job", seldomRetried: true, failsInAnswer: true, parameterType: /^LangGraphRunnableConfig$/ },
  ],
};
