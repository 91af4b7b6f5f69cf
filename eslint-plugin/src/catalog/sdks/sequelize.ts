import type { Sdk } from "../types.ts";

const model = { resource: ["^"] };

export const sequelize: Sdk = {
  name: "Sequelize",
  savesEntities: true,
  packages: ["sequelize", "sequelize-typescript", "@sequelize/core"],
  dialect: "sequelize",
  calls: [
    // A loaded row's own methods throw on a conflict, where the model has `version: true`.
    { match: /\.(findByPk|findOne)\.(save|update)$/, does: "update", onResult: true, payload: ["0"] },
    { ...model, match: /\.findByPk$/, does: "read", distinctive: true, filter: ["0"] },
    { ...model, match: /\.find(One|All|AndCountAll)$/, does: "read", filter: ["0.where"] },
    { ...model, match: /\.(count|sum)$/, does: "read", filter: ["-1.where"], tallies: true },
    { ...model, match: /\.(create|bulkCreate)$/, does: "create", payload: ["0"] },
    { ...model, match: /\.upsert$/, does: "replace", payload: ["0"] },
    {
      ...model,
      match: /\.update$/,
      does: "update",
      distinctive: "1.where",
      filter: ["1.where"],
      payload: ["0"],
      count: null,
    },
    { ...model, match: /\.(in|de)crement$/, does: "update", filter: ["1.where"], payload: ["0"], adds: true },
    { ...model, match: /\.destroy$/, does: "delete", filter: ["0.where"], payload: [], count: "" },
  ],
};
