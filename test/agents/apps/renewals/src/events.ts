import { z } from "zod";

const base = z.object({ eventId: z.string(), subscriptionId: z.string() });

export const crmEvent = z.discriminatedUnion("type", [
  base.extend({ type: z.literal("renewal.due"), period: z.string() }),
  base.extend({ type: z.literal("renewal.upcoming"), daysLeft: z.number() }),
  base.extend({ type: z.literal("seats.added"), seats: z.number().int().positive() }),
  base.extend({ type: z.literal("price.changed"), seatCents: z.number().int() }),
  base.extend({ type: z.literal("subscription.cancelled"), refundCents: z.number().int() }),
]);

export type RenewalJob = z.infer<typeof crmEvent> & { tenantId: string };
