import type { Sdk } from "../types.ts";

export const openapiFetch: Sdk = {
  name: "openapi-fetch",
  packages: ["openapi-fetch"],
  calls: [
    {
      match: /\.(GET|POST|PUT|PATCH|DELETE)$/,
      does: "http",
      data: "data",
      failsIn: ["error", "response"],
      signalIn: 1,
      http: { url: ["0"], headers: ["1.headers", "1.params.header"], body: ["1.body"] },
    },
  ],
};
