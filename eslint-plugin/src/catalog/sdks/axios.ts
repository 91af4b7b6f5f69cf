import type { Sdk } from "../types.ts";

export const axios: Sdk = {
  name: "axios",
  packages: ["axios"],
  clientNames: /^axios$/i,
  calls: [
    {
      match: /(^|\.)(post|put|patch)$/,
      does: "http",
      http: { url: ["0"], headers: ["2.headers"], body: ["1", "2.params"] },
    },
    {
      match: /(^|\.)(get|delete)$/,
      does: "http",
      data: "data",
      http: { url: ["0"], headers: ["1.headers"], body: ["1.data", "1.params"] },
    },
    {
      match: /^(default)?$|(^|\.)request$/,
      does: "http",
      data: "data",
      http: {
        url: ["0.url", "0"],
        method: ["0.method", "1.method"],
        headers: ["0.headers", "1.headers"],
        body: ["0.data", "1.data"],
      },
    },
  ],
};
