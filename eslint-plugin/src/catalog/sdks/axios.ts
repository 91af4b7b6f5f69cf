import type { CallOutcomeFacts } from "../outcome-facts.ts";
import type { Sdk } from "../types.ts";

/** A `validateStatus` that accepts refusals, as `status < 500` does, switches the throw off. */
const lenientWith = (...at: string[]): CallOutcomeFacts => ({
  failsIn: ["status", "statusText"],
  resolvesIf: {
    at: at.map((options) => `${options}.validateStatus`),
    is: /^(null|.*=>\s*true)$|<=?\s*(4[1-9]\d|[5-9]\d\d)\b/,
  },
});

export const axios: Sdk = {
  name: "axios",
  resolvesToResponse: true,
  retryPlugin: { name: "axios-retry", condition: "retryCondition" },
  packages: ["axios"],
  clientNames: /^axios$/i,
  calls: [
    {
      match: /(^|\.)(post|put|patch)$/,
      does: "http",
      ...lenientWith("2", "create:0"),
      signalIn: 2,
      http: { url: ["0"], headers: ["2.headers"], body: ["1", "2.params"] },
    },
    {
      match: /(^|\.)(get|delete)$/,
      does: "http",
      ...lenientWith("1", "create:0"),
      signalIn: 1,
      data: "data",
      http: { url: ["0"], headers: ["1.headers"], body: ["1.data", "1.params"] },
    },
    {
      match: /^(default)?$|(^|\.)request$/,
      does: "http",
      ...lenientWith("0", "1", "create:0"),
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
