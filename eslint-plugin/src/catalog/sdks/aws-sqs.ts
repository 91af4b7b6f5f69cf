import type { Sdk } from "../types.ts";

export const awsSqs: Sdk = {
  name: "SQS",
  packages: ["@aws-sdk/client-sqs"],
  calls: [
    {
      match: /(^|\.)[sS]endMessage(Batch)?(Command)?$/,
      does: "send",
      key: { at: ["0.MessageDeduplicationId", "0.Entries.[].MessageDeduplicationId"], maxLength: 128 },
    },
  ],
};
