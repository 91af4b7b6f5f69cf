import type { Sdk } from "../types.ts";

export const sqsConsumer: Sdk = {
  name: "sqs-consumer",
  packages: ["sqs-consumer"],
  handlers: [{ kind: "job", call: /^Consumer(\.create)?$/, at: "0.handleMessage", scope: ["0.MessageId"] }],
};
