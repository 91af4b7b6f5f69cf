import type { Sdk } from "../types.ts";

/** These deliver an event at least once. */
const SOURCES = "SQS|SNS|S3|EventBridge|Scheduled|DynamoDBStream|KinesisStream";

export const awsLambda: Sdk = {
  name: "AWS Lambda",
  packages: ["aws-lambda"],
  handlers: [
    {
      kind: "job",
      parameterType: new RegExp(`^(${SOURCES})Event$`),
      functionType: new RegExp(`^(${SOURCES})Handler$`),
      changing: { "1.awsRequestId": "attempt" },
    },
  ],
};
