import type { Sdk } from "../types.ts";

export const vercelWorkflow: Sdk = {
  name: "Vercel Workflow",
  packages: ["workflow"],
  unstable: [{ match: /^getStepMetadata\.attempt$/, is: "attempt" }],
  handlers: [
    {
      kind: "job",
      directive: "use step",
      scopeImport: { from: "workflow", name: "getStepMetadata", scope: ".stepId" },
    },
  ],
};
