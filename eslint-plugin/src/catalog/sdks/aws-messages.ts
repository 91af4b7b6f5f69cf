import type { Sdk } from "../types.ts";

const message = { does: "send", consequence: "message" } as const;
const publish = /(^|\.)[pP]ublish(Command)?$/;

export const awsMessages: Sdk = {
  name: "SES and SNS",
  packages: ["@aws-sdk/client-ses", "@aws-sdk/client-sesv2", "@aws-sdk/client-sns"],
  retriesItself: true,
  countsTries: true,
  calls: [
    {
      ...message,
      match: /(^|\.)[sS]endBulk(Templated)?Email(Command)?$/,
      failsIn: ["BulkEmailEntryResults", "Status"],
    },
    { ...message, match: /(^|\.)[sS]end(Raw|Templated)?Email(Command)?$/ },
    { ...message, match: publish, when: ["0.PhoneNumber", /^/] },
    {
      match: publish,
      does: "send",
      key: { at: ["0.MessageDeduplicationId"], onlyWith: "0.MessageGroupId", wanted: "never", maxLength: 128 },
    },
    { match: /(^|\.)[pP]ublishBatch(Command)?$/, does: "send", failsIn: ["Failed"] },
  ],
};
