import type { Sdk } from "../types.ts";

export const slack: Sdk = {
  name: "Slack",
  packages: ["@slack/web-api", "@slack/bolt", "@slack/webhook"],
  takesNoKey: true,
  retriesItself: true,
  calls: [
    {
      match: /(^|\.)chat\.(postMessage|postEphemeral|scheduleMessage)$/,
      does: "send",
      consequence: "message",
      distinctive: true,
    },
    { match: /IncomingWebhook\.send$|\.files\.upload\w*$/, does: "send", consequence: "message" },
    { match: /\.(reactions\.add|conversations\.(create|invite))$/, does: "send", isRepeatable: true },
    { match: /\.chat\.(update|delete)$/, does: "update" },
  ],
};
