import { tool } from "@langchain/core/tools";
import { Mutex } from "async-mutex";
import type { Knex } from "knex";
import { z } from "zod";

declare const knex: Knex;

const withLock = <T>(work: () => Promise<T>) => new Mutex().runExclusive(work);

export const spendPoints = tool(
  ({ member, points }) =>
    withLock(async () => {
      const card = await knex("cards").where({ member }).first();
      if (card.points < points) return { ok: false, reason: "too_few" };
      await knex("cards").where({ member }).update({ points: card.points - points }); // expect: no-check-then-act
      return { ok: true, delta: { points: { from: card.points, to: card.points - points } } };
    }),
  { name: "spend_points", description: "Spend loyalty points", schema: z.object({ member: z.string(), points: z.number() }) },
);
