import type { Sdk } from "../types.ts";

export const pgBoss: Sdk = {
  name: "pg-boss",
  isQueue: true,
  packages: ["pg-boss"],
  calls: [
    {
      match: /^(default|PgBoss)\.send$/,
      does: "send",
      payload: ["0", "1"],
      key: { at: ["2.id", "2.singletonKey"], put: null, namesWork: true, wanted: "strict" },
    },
  ],
  // Since version 10 the handler is given a list of jobs, so no one id is its scope.
  handlers: [{ kind: "job", call: /^(default|PgBoss)\.work$/, at: "-1", name: ["0"] }],
};
