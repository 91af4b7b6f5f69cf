import type { Sdk } from "../types.ts";

export const upstashWorkflow: Sdk = {
  name: "Upstash Workflow",
  packages: ["@upstash/workflow"],
  handlers: [
    {
      kind: "job",
      call: /^(serve|createWorkflow)$/,
      at: "0",
      input: ["0.requestPayload"],
      scope: ["0.workflowRunId"],
      contextType: /^WorkflowContext$/,
      reusesScope: true,
      definition: ["1"],
      runsOnceWith: ["retries", 0],
      replaysAround: "0.run",
    },
    { kind: "step", call: /(^|\.)(context|WorkflowContext)\.run$/, distinctive: true, at: "1", name: ["0"] },
  ],
};
