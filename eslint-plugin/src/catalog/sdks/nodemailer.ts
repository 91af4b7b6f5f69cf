import type { Sdk } from "../types.ts";

export const nodemailer: Sdk = {
  name: "Nodemailer",
  packages: ["nodemailer"],
  calls: [{ match: /(^|\.)sendMail$/, does: "send", consequence: "message", failsIn: ["rejected"] }],
  takesNoKey: true,
  clientNames: /transport(er)?$/i,
};
