import type { Sdk } from "../types.ts";

export const temporalWorkflow: Sdk = {
  name: "Temporal workflows",
  packages: ["@temporalio/workflow"],
  replaysRandomness: true,
};
