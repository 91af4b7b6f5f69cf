import type { Sdk } from "../types.ts";

const request = { url: ["0"], headers: ["1.headers"], body: ["1.json", "1.body", "1.form", "1.searchParams"] };

const outcome = {
  signalIn: 1,
  failsIn: ["ok", "status", "statusCode"],
  resolvesIf: { at: ["1.throwHttpErrors"], is: /^false$/ },
};

export const got: Sdk = {
  name: "got and ky",
  packages: ["got", "ky", "ofetch"],
  calls: [
    { ...outcome, match: /(^|\.)(get|post|put|patch|delete)$/, does: "http", data: null, http: request },
    { ...outcome, match: /^(default|ofetch)?$/, does: "http", data: null, http: { ...request, method: ["1.method"] } },
  ],
};
