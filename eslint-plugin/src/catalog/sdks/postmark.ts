import type { Sdk } from "../types.ts";

export const postmark: Sdk = {
  name: "Postmark",
  packages: ["postmark"],
  takesNoKey: true,
  calls: [
    { match: /\.sendEmailBatch(WithTemplates)?$/, does: "send", consequence: "message", failsIn: ["ErrorCode"] },
    { match: /\.send(Bulk)?Email(WithTemplate)?$/, does: "send", consequence: "message" },
  ],
};
