import type { Sdk } from "../types.ts";

const key = { at: ["0.ClientToken"], maxLength: 64, comparesBody: true } as const;

export const awsEc2: Sdk = {
  name: "EC2",
  packages: ["@aws-sdk/client-ec2"],
  retriesItself: true,
  countsTries: true,
  calls: [
    {
      match:
        /(^|\.)([rR]unInstances|[cC]reate(Fleet|Volume|NatGateway|CapacityReservation)|[rR]equestSpotInstances)(Command)?$/,
      does: "create",
      duplicatesHarm: true,
      key,
    },
    // Not all of these take a token.
    {
      match: /(^|\.)([rR]un|[cC]reate|[rR]equest|[aA]llocate|[cC]opy)[A-Z]\w+$/,
      does: "create",
      key: { ...key, wanted: "never" },
    },
  ],
};
