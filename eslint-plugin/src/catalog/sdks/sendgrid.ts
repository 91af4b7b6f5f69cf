import type { Sdk } from "../types.ts";

export const sendgrid: Sdk = {
  name: "SendGrid",
  packages: ["@sendgrid/mail"],
  calls: [{ match: /(^|\.)send(Multiple)?$/, does: "send" }],
};
