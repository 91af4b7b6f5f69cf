import type { Sdk } from "../types.ts";

export const discord: Sdk = {
  name: "Discord",
  packages: ["discord.js", "@discordjs/rest"],
  calls: [
    {
      match: /\.(send|reply)$/,
      does: "send",
      distinctive: "0.enforceNonce",
      key: { at: ["0.nonce"], needs: "0.enforceNonce", maxLength: 25 },
    },
    {
      match: /(REST|rest)\.post$/,
      does: "send",
      key: { at: ["1.body.nonce"], needs: "1.body.enforce_nonce", maxLength: 25 },
    },
  ],
};
