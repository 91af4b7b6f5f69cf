import type { Sdk } from "../types.ts";

export const awsEc2: Sdk = {
  name: "EC2",
  packages: ["@aws-sdk/client-ec2"],
  calls: [
    {
      match: /(^|\.)([rR]un|[cC]reate|[rR]equest|[aA]llocate|[cC]opy)[A-Z]\w+$/,
      does: "create",
      key: { at: ["0.ClientToken"], maxLength: 64 },
    },
  ],
};
