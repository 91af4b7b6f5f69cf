import type { Sdk } from "../types.ts";

export const twitter: Sdk = {
  name: "X",
  packages: ["twitter-api-v2"],
  takesNoKey: true,
  calls: [
    { match: /\.v[12]\.tweetThread$/, does: "send", consequence: "message", isSeveral: true },
    { match: /\.v[12]\.(tweet|reply|quote|sendDm\w*|createDmConversation)$/, does: "send", consequence: "message" },
  ],
};
