import type { Sdk } from "../types.ts";

export const nodemailer: Sdk = {
  name: "Nodemailer",
  packages: ["nodemailer"],
  calls: [
    {
      match: /(^|\.)sendMail$/,
      does: "send",
      consequence: "message",
      failsIn: ["rejected"],
      recipients: { to: ["0.to"], copies: ["0.cc", "0.bcc"] },
    },
  ],
  takesNoKey: true,
  clientNames: /transport(er)?$/i,
};
