import type { Sdk } from "../types.ts";

export const mailgun: Sdk = {
  name: "Mailgun",
  packages: ["mailgun.js"],
  takesNoKey: true,
  // An error with no answer behind it gets the status 400.
  mimicsRefusal: true,
  calls: [{ match: /\.messages\.create$/, does: "send", consequence: "message" }],
};
