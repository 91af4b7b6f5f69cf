import type { Sdk } from "../types.ts";

export const cockatiel: Sdk = {
  name: "cockatiel",
  packages: ["cockatiel"],
  handlers: [
    {
      kind: "retry",
      call: /^retry\.execute$/,
      at: "0",
      name: ["retry:0"],
      onlyNamed: /^handleAll$/,
      changing: { "0.attempt": "attempt" },
    },
  ],
};
