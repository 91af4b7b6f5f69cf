import type { Sdk } from "../types.ts";

export const nodeHttp: Sdk = {
  name: "node:http",
  packages: ["http", "https"],
  failure: "status",
  calls: [
    // The body is written to the request afterwards, so it is not in the call.
    {
      match: /(^|\.)request$/,
      does: "http",
      data: null,
      http: { url: ["0.path", "0"], method: ["0.method", "1.method"], headers: ["0.headers", "1.headers"], body: [] },
    },
  ],
};
