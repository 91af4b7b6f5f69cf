import type { KeySlot } from "../key-facts.ts";
import type { Sdk } from "../types.ts";

// Only a FIFO queue has the slot, and it refuses a message with no id unless it removes duplicates by content.
const keyIn = (message: string): KeySlot => ({
  at: [`${message}.MessageDeduplicationId`],
  onlyWith: `${message}.MessageGroupId`,
  wanted: "never",
  maxLength: 128,
  refuses: { match: /[^!-~]/, what: "a space or a character outside ASCII" },
});

export const awsSqs: Sdk = {
  name: "SQS",
  isQueue: true,
  packages: ["@aws-sdk/client-sqs"],
  retriesItself: true,
  countsTries: true,
  calls: [
    { match: /(^|\.)[sS]endMessage(Command)?$/, does: "send", key: keyIn("0") },
    { match: /(^|\.)[sS]endMessageBatch(Command)?$/, does: "send", key: keyIn("0.Entries.[]"), failsIn: ["Failed"] },
  ],
};
