import type { Sdk } from "../types.ts";

export const awsMessages: Sdk = {
  name: "SES and SNS",
  packages: ["@aws-sdk/client-ses", "@aws-sdk/client-sesv2", "@aws-sdk/client-sns"],
  retriesItself: true,
  countsTries: true,
  calls: [
    { match: /(^|\.)[sS]end(Raw|Bulk)?(Templated)?Email(Command)?$/, does: "send", consequence: "message" },
    {
      match: /(^|\.)[pP]ublish(Command)?$/,
      does: "send",
      key: { at: ["0.MessageDeduplicationId"], onlyWith: "0.MessageGroupId", wanted: "never", maxLength: 128 },
    },
    { match: /(^|\.)[pP]ublishBatch(Command)?$/, does: "send", failsIn: ["Failed"] },
  ],
};
