import type { Sdk } from "../types.ts";

export const slack: Sdk = {
  name: "Slack",
  packages: ["@slack/web-api", "@slack/bolt", "@slack/webhook"],
  calls: [
    { match: /(^|\.)chat\.(postMessage|postEphemeral|scheduleMessage)$/, does: "send", distinctive: true },
    {
      match: /IncomingWebhook\.send$|\.(reactions\.add|files\.upload\w*|conversations\.(create|invite))$/,
      does: "send",
    },
    { match: /\.chat\.(update|delete)$/, does: "update" },
  ],
};
