import type { HandlerSpec, Sdk } from "../types.ts";

/** These deliver an event at least once. A retry that Lambda itself makes keeps its `awsRequestId`. */
const from = (sources: string): HandlerSpec => ({
  kind: "job",
  parameterType: new RegExp(`^(${sources})Event$`),
  functionType: new RegExp(`^(${sources})Handler$`),
});

export const awsLambda: Sdk = {
  name: "AWS Lambda",
  packages: ["aws-lambda"],
  handlers: [
    { ...from("EventBridge|Scheduled"), scope: ["0.id"] },
    from("SNS|S3|DynamoDBStream|KinesisStream"),
    // A message that comes back is in a new batch, for a new invocation.
    { ...from("SQS"), changing: { "1.awsRequestId": "attempt" }, batch: { at: "0.Records", id: "messageId" } },
    { kind: "job", parameterType: /^SQSRecord$/, scope: ["0.messageId"] },
  ],
};
