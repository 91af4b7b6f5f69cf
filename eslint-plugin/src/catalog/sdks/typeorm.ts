import type { Sdk } from "../types.ts";

const rows = { resource: ["getRepository:0", "^"], filter: [] };
const method = (names: string): RegExp => new RegExp(String.raw`Repository\.(${names})$`);

export const typeorm: Sdk = {
  name: "TypeORM",
  savesEntities: true,
  packages: ["typeorm"],
  dialect: "typeorm",
  calls: [
    { ...rows, match: method("find(One)?By(OrFail)?"), does: "read", filter: ["0"] },
    { ...rows, match: method("find(One)?(OrFail)?"), does: "read", filter: ["0.where"] },
    { ...rows, match: method("count(By)?|sum"), does: "read", filter: ["-1"], tallies: true },
    { ...rows, match: method("insert"), does: "create", payload: ["0"] },
    { ...rows, match: method("save|upsert"), does: "replace", payload: ["0"] },
    { ...rows, match: method("update"), does: "update", filter: ["0"], payload: ["1"], count: "affected" },
    { ...rows, match: method("(in|de)crement"), does: "update", filter: ["0"], payload: ["1", "2"], adds: true },
    { ...rows, match: method("delete|softDelete"), does: "delete", filter: ["0"], payload: [], count: "affected" },
  ],
};
