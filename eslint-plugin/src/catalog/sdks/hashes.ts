import type { Sdk } from "../types.ts";

export const hashes: Sdk = {
  name: "hashes and canonical JSON",
  packages: [
    "object-hash",
    "ohash",
    "md5",
    "js-sha256",
    "crypto-js",
    "@noble/hashes",
    "fast-json-stable-stringify",
    "json-stable-stringify",
    "safe-stable-stringify",
    "canonicalize",
  ],
  deterministic: true,
};
