import type { Sdk } from "../types.ts";

const rows = { resource: ["getRepository:0", "^"], filter: [] };
const method = (names: string): RegExp => new RegExp(String.raw`Repository\.(${names})$`);
// An entity manager takes the entity first. A transaction's callback is given one, which is traced to its `DataSource`.
const entity = { resource: ["0"], filter: [] };
const managed = (names: string): RegExp => new RegExp(String.raw`([mM]anager|DataSource)\.(${names})$`);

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
    { ...rows, match: method("save"), does: "replace", payload: ["0"], insertsNew: "0" },
    { ...rows, match: method("upsert"), does: "replace", payload: ["0"] },
    { ...rows, match: method("update"), does: "update", filter: ["0"], payload: ["1"], count: "affected" },
    { ...rows, match: method("(in|de)crement"), does: "update", filter: ["0"], payload: ["1", "2"], adds: true },
    { ...rows, match: method("delete|softDelete"), does: "delete", filter: ["0"], payload: [], count: "affected" },
    { ...entity, match: managed("find(One)?By(OrFail)?"), does: "read", filter: ["1"] },
    { ...entity, match: managed("find(One)?(OrFail)?"), does: "read", filter: ["1.where"] },
    { ...entity, match: managed("count(By)?|sum"), does: "read", filter: ["-1"], tallies: true },
    { ...entity, match: managed("insert"), does: "create", payload: ["1"] },
    { ...entity, match: managed("save"), does: "replace", payload: ["-1"], insertsNew: "-1" },
    { ...entity, match: managed("upsert"), does: "replace", payload: ["1"] },
    { ...entity, match: managed("update"), does: "update", filter: ["1"], payload: ["2"], count: "affected" },
    { ...entity, match: managed("(in|de)crement"), does: "update", filter: ["1"], payload: ["2", "3"], adds: true },
    { ...entity, match: managed("delete|softDelete"), does: "delete", filter: ["1"], payload: [], count: "affected" },
  ],
};
