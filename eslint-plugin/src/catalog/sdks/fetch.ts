import type { Sdk } from "../types.ts";

export const fetchApi: Sdk = {
  name: "fetch",
  packages: ["node-fetch", "cross-fetch", "undici"],
  globals: ["fetch", "Request"],
  clientNames: /^fetch(Impl|Fn)?$/,
  failure: "status",
  dialect: "http",
  calls: [
    {
      match: /^(default|Request|fetch(Impl|Fn)?)?$|\.fetch(Impl|Fn)?$/,
      does: "http",
      signalIn: 1,
      http: { url: ["0"], method: ["1.method"], headers: ["1.headers"], body: ["1.body"] },
    },
  ],
};
