import type { Sdk } from "../types.ts";

export const temporalWorkflow: Sdk = {
  name: "Temporal workflows",
  isQueue: true,
  packages: ["@temporalio/workflow"],
  replaysRandomness: true,
};
