import type { Sdk } from "../types.ts";

export const pRetry: Sdk = {
  name: "p-retry",
  packages: ["p-retry"],
  handlers: [{ kind: "retry", call: /^(default)?$/, at: "0", changing: { "0": "attempt" } }],
};
