import type { Sdk } from "../types.ts";

export const sendgrid: Sdk = {
  name: "SendGrid",
  packages: ["@sendgrid/mail"],
  takesNoKey: true,
  calls: [{ match: /(^|\.)send(Multiple)?$/, does: "send", consequence: "message" }],
};
