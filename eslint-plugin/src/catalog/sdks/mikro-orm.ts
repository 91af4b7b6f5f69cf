import type { Sdk } from "../types.ts";

const rows = { resource: ["0"], filter: ["1"] };
const method = (names: string): RegExp => new RegExp(String.raw`(EntityManager|\.em)(\.fork)?\.(${names})$`);

export const mikroOrm: Sdk = {
  name: "MikroORM",
  packages: ["@mikro-orm/*"],
  savesEntities: true,
  calls: [
    { ...rows, match: method("find(One(OrFail)?)?"), does: "read" },
    { ...rows, match: method("count"), does: "read", tallies: true },
    { ...rows, match: method("insert(Many)?"), does: "create", filter: [], payload: ["1"] },
    { ...rows, match: method("upsert"), does: "replace", filter: [], payload: ["1"] },
    { ...rows, match: method("nativeUpdate"), does: "update", payload: ["2"], count: "" },
    { ...rows, match: method("nativeDelete"), does: "delete", payload: [], count: "" },
    // `create`, `persist` and `remove` only note a change, which these write.
    { match: method("(persist\\.|remove\\.)?flush|(persist|remove)AndFlush"), does: "update", payload: [] },
  ],
};
