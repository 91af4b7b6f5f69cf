import { tool } from "ai";
import { and, eq } from "drizzle-orm";
import type { NodePgDatabase } from "drizzle-orm/node-postgres";
import { pgTable, text } from "drizzle-orm/pg-core";
import { z } from "zod";

declare const db: NodePgDatabase;
const visits = pgTable("visits", { dentist: text("dentist"), slot: text("slot"), patient: text("patient") });

export const bookVisit = tool({
  description: "Book a free slot with a dentist",
  inputSchema: z.object({ dentist: z.string(), slot: z.string(), patient: z.string() }),
  execute: (visit) =>
    db.transaction(
      async (tx) => {
        const clashes = await tx.select().from(visits).where(and(eq(visits.dentist, visit.dentist), eq(visits.slot, visit.slot)));
        if (clashes.length > 0) return { ok: false, reason: "taken" };
        await tx.insert(visits).values(visit); // expect: no-check-then-act
        return { ok: true, delta: { slot: { from: null, to: visit.slot } } };
      },
    ),
});
