import type { Sdk } from "../types.ts";

export const notion: Sdk = {
  name: "Notion",
  packages: ["@notionhq/client"],
  takesNoKey: true,
  calls: [
    { match: /\.((pages|comments|databases)\.create|children\.append)$/, does: "create" },
    { match: /\.(pages|blocks|databases)\.update$/, does: "update" },
  ],
};
