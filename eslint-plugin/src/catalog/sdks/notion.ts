import type { Sdk } from "../types.ts";

export const notion: Sdk = {
  name: "Notion",
  packages: ["@notionhq/client"],
  takesNoKey: true,
  calls: [
    { match: /\.comments\.create$/, does: "create", consequence: "message" },
    { match: /\.((pages|databases|dataSources)\.create|children\.append)$/, does: "create" },
    { match: /\.(pages|blocks|comments|databases|dataSources)\.update(Markdown)?$/, does: "update" },
    { match: /\.(blocks|comments)\.delete$/, does: "delete", payload: [] },
  ],
};
