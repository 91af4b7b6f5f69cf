import { and, eq } from "drizzle-orm";
import type { NodePgDatabase } from "drizzle-orm/node-postgres";
import { contacts, payments, type Subscription, subscriptions } from "./schema.js";

export class SubscriptionRepository {
  constructor(private readonly db: NodePgDatabase) {}

  async get(tenantId: string, id: string) {
    const [subscription] = await this.db
      .select()
      .from(subscriptions)
      .where(and(eq(subscriptions.tenantId, tenantId), eq(subscriptions.id, id)));
    if (!subscription) throw new Error(`No subscription ${id} in ${tenantId}`);
    return subscription;
  }

  async update({ tenantId, id }: Subscription, changes: Partial<Subscription>) {
    await this.db
      .update(subscriptions)
      .set(changes)
      .where(and(eq(subscriptions.tenantId, tenantId), eq(subscriptions.id, id)));
  }

  async addPayment({ tenantId, id }: Subscription, cents: number, stripeId: string) {
    await this.db.insert(payments).values({ tenantId, subscriptionId: id, cents, stripeId });
  }

  contactsOf({ tenantId, id }: Subscription) {
    return this.db
      .select()
      .from(contacts)
      .where(and(eq(contacts.tenantId, tenantId), eq(contacts.subscriptionId, id)))
      .orderBy(contacts.id);
  }
}
