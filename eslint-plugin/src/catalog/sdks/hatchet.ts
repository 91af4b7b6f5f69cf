import type { Sdk } from "../types.ts";

export const hatchet: Sdk = {
  name: "Hatchet",
  packages: ["@hatchet-dev/typescript-sdk"],
  clientNames: /^hatchet$/i,
  handlers: [
    {
      kind: "job",
      call: /\.(task|durableTask)$/,
      at: "0.fn",
      name: ["0.name"],
      definition: ["0"],
      runsOnceWith: ["retries", 0],
    },
  ],
};
