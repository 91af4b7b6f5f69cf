import type { Sdk } from "../types.ts";

export const random: Sdk = {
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
};
