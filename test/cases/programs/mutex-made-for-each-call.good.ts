import { tool } from "@langchain/core/tools";
import type { Knex } from "knex";
import { z } from "zod";

declare const knex: Knex;

export const spendPoints = tool(
  ({ member, points }) =>
    knex.transaction(async (trx) => {
      const card = await trx("cards").where({ member }).forUpdate().first();
      if (card.points < points) return { ok: false, reason: "too_few" };
      await trx("cards").where({ member }).update({ points: card.points - points });
      return { ok: true, delta: { points: { from: card.points, to: card.points - points } } };
    }),
  { name: "spend_points", description: "Spend loyalty points", schema: z.object({ member: z.string(), points: z.number() }) },
);
