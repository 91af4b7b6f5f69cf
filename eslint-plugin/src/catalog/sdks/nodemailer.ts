import type { Sdk } from "../types.ts";

export const nodemailer: Sdk = {
  name: "Nodemailer",
  packages: ["nodemailer"],
  calls: [{ match: /(^|\.)sendMail$/, does: "send" }],
  clientNames: /transport(er)?$/i,
};
