import type { Sdk } from "../types.ts";

export const javascript: Sdk = {
  name: "JavaScript",
  packages: [],
  globals: ["Date", "Math", "crypto", "performance", "process"],
  unstable: [
    { match: /^(Math\.random|crypto\.(randomUUID|getRandomValues))$/, is: "random" },
    { match: /^(Date(\.now)?|performance\.now|process\.hrtime(\.bigint)?)$/, is: "clock" },
  ],
};
