import { message } from "../shapes.ts";
import type { Sdk } from "../types.ts";

const key = {
  at: ["0.nonce"],
  needs: "0.enforceNonce",
  maxLength: 25,
  keepsOnlySuccess: true,
  since: ["discord.js", "14.15.0"],
} as const;

export const discord: Sdk = {
  name: "Discord",
  packages: ["discord.js", "@discordjs/rest"],
  retriesItself: true,
  calls: [
    // Webhooks and interactions take no nonce.
    { ...message, match: /(Webhook\w*(\.\w+)*|Interaction)\.(send|followUp)$/ },
    // An interaction takes one reply, and refuses the next.
    { ...message, match: /Interaction\.reply$/, isRepeatable: true },
    // A message between the bot's own processes.
    { match: /(^|\.)[sS]hard\w*(\.\w+)*\.send$/, does: "send", isRepeatable: true },
    { ...message, match: /\.send$/, distinctive: "0.enforceNonce", key },
    { ...message, match: /\.reply$/, distinctive: "0.enforceNonce", key: { ...key, put: null, wanted: "strict" } },
    {
      match: /(REST|rest)\.post$/,
      does: "send",
      key: { at: ["1.body.nonce"], needs: "1.body.enforce_nonce", maxLength: 25, wanted: "never" },
    },
  ],
};
