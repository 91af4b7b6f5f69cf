import type { Sdk } from "../types.ts";

export const postmark: Sdk = {
  name: "Postmark",
  packages: ["postmark"],
  takesNoKey: true,
  calls: [{ match: /\.sendEmail(Batch)?(WithTemplates?)?$/, does: "send" }],
};
