import type { Sdk } from "../types.ts";

export const twilio: Sdk = {
  name: "Twilio",
  packages: ["twilio"],
  clientNames: /^twilio$/i,
  takesNoKey: true,
  calls: [{ match: /\.(messages|calls)\.create$/, does: "send", consequence: "message" }],
};
