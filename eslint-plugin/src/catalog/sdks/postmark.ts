import type { Sdk } from "../types.ts";

export const postmark: Sdk = {
  name: "Postmark",
  packages: ["postmark"],
  takesNoKey: true,
  calls: [{ match: /\.send(Bulk)?Email(Batch)?(WithTemplates?)?$/, does: "send", consequence: "message" }],
};
