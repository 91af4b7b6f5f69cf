import type { Sdk } from "../types.ts";

const rows = { resource: ["^"], filter: ["0.where"], distinctive: "0.where" };

export const prisma: Sdk = {
  name: "Prisma",
  packages: ["@prisma/client"],
  clientNames: /^prisma$/i,
  dialect: "prisma",
  lazyQueries: /^/,
  calls: [
    { ...rows, match: /\w\.findUnique(OrThrow)?$/, does: "read", distinctive: true, byUniqueKey: true },
    { ...rows, match: /(?<!\.query)\.\w+\.(findFirst(OrThrow)?|findMany)$/, does: "read" },
    { ...rows, match: /(?<!\.query)\.\w+\.(count|aggregate)$/, does: "read", tallies: true },
    { ...rows, match: /\.\w+\.create(Many(AndReturn)?)?$/, does: "create", distinctive: "0.data", payload: ["0.data"] },
    { ...rows, match: /\.\w+\.update$/, does: "update", payload: ["0.data"] },
    { ...rows, match: /\.\w+\.updateMany$/, does: "update", payload: ["0.data"], count: "count" },
    { ...rows, match: /\.\w+\.updateManyAndReturn$/, does: "update", payload: ["0.data"], count: "length" },
    { ...rows, match: /\.\w+\.upsert$/, does: "update", payload: ["0.update"] },
    { ...rows, match: /\.\w+\.delete$/, does: "delete", payload: [] },
    { ...rows, match: /\.\w+\.deleteMany$/, does: "delete", payload: [], count: "count" },
  ],
};
