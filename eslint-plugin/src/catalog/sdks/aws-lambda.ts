import type { Sdk } from "../types.ts";

export const awsLambda: Sdk = {
  name: "AWS Lambda",
  packages: ["aws-lambda"],
  // These sources deliver an event at least once.
  handlers: [
    {
      kind: "job",
      parameterType: /^(SQS|SNS|EventBridge|DynamoDBStream|KinesisStream)Event$/,
      changing: { "1.awsRequestId": "attempt" },
    },
  ],
};
