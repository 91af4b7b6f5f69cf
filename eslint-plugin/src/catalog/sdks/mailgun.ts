import type { Sdk } from "../types.ts";

export const mailgun: Sdk = {
  name: "Mailgun",
  packages: ["mailgun.js"],
  takesNoKey: true,
  calls: [{ match: /\.messages\.create$/, does: "send" }],
};
