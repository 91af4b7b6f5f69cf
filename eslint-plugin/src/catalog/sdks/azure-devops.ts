import type { Sdk } from "../types.ts";

export const azureDevops: Sdk = {
  name: "Azure DevOps",
  packages: ["azure-devops-node-api"],
  clientNames: /^(workItem\w*|wit)Api$/,
  isEditedByPeople: true,
  calls: [
    { match: /(^|\.)getWorkItem$/, does: "read", resource: ["0"] },
    { match: /(^|\.)updateWorkItem$/, does: "update", resource: ["2"], payload: ["1"] },
    { match: /(^|\.)createWorkItem$/, does: "create", duplicatesHarm: true, payload: ["1"] },
  ],
};
