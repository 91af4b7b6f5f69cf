import type { Sdk } from "../types.ts";

/** Makers of ids, times and hashes. */
export const VALUE_MAKERS: readonly Sdk[] = [
  {
    name: "dates",
    packages: ["dayjs", "moment", "luxon"],
    unstable: [{ match: /^(default\.)?(valueOf|unix|toISOString)$|^DateTime\.now\.(toMillis|toISO)$/, is: "clock" }],
  },
  {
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
  },
  {
    name: "ids and hashes",
    packages: [
      "crypto",
      "uuid",
      "nanoid",
      "ulid",
      "ulidx",
      "uuidv7",
      "cuid",
      "@paralleldrive/cuid2",
      "short-uuid",
      "shortid",
      "crypto-random-string",
      "@lukeed/uuid",
    ],
    unstable: [
      { match: /^((default|webcrypto)\.)*(random(UUID|Bytes|Int)|getRandomValues)$/, is: "random" },
      {
        match:
          /^(default\.)?(v[1467]|nanoid|customAlphabet|ulid|monotonicFactory|uuidv[47]|createId|generate)$|^(default)?$/,
        is: "random",
      },
    ],
    deterministic: true,
  },
];
