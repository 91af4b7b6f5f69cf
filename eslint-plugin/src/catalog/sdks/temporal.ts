import type { Sdk } from "../types.ts";

export const temporal: Sdk = {
  name: "Temporal",
  isQueue: true,
  packages: ["@temporalio/client", "@temporalio/activity"],
  calls: [
    {
      match: /(workflow|WorkflowClient)\.(start|execute|signalWithStart)$/,
      does: "send",
      payload: ["1.args"],
      key: { at: ["1.workflowId"], namesWork: true, wanted: "never" },
    },
  ],
  signals: /^continueAsNew$/,
  handlers: [
    {
      kind: "job",
      scopeImport: {
        from: "@temporalio/activity",
        name: "activityInfo",
        scope: ".workflowExecution?.runId",
        part: "activityId",
      },
      exportsOf: /(^|[\\/.-])activities(\.\w+|[\\/][^\\/]+)$/,
    },
  ],
  unstable: [{ match: /^(activityInfo|Context\.current\.info)\.(attempt|taskToken|base64TaskToken)\b/, is: "attempt" }],
};
