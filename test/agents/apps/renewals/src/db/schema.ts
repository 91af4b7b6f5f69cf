import { integer, pgTable, primaryKey, serial, text } from "drizzle-orm/pg-core";

export const subscriptions = pgTable(
  "subscriptions",
  {
    tenantId: text("tenant_id").notNull(),
    id: text("id").notNull(),
    name: text("name").notNull(),
    email: text("email").notNull(),
    stripeCustomer: text("stripe_customer").notNull(),
    paymentMethod: text("payment_method").notNull(),
    lastPayment: text("last_payment"),
    seats: integer("seats").notNull(),
    seatCents: integer("seat_cents").notNull(),
    /** The last month that is paid for, as YYYY-MM. */
    paidThrough: text("paid_through").notNull(),
    status: text("status").$type<"active" | "past_due" | "cancelled">().notNull().default("active"),
  },
  (table) => [primaryKey({ columns: [table.tenantId, table.id] })],
);

export const contacts = pgTable("contacts", {
  id: serial("id").primaryKey(),
  tenantId: text("tenant_id").notNull(),
  subscriptionId: text("subscription_id").notNull(),
  email: text("email").notNull(),
});

export const payments = pgTable("payments", {
  id: serial("id").primaryKey(),
  tenantId: text("tenant_id").notNull(),
  subscriptionId: text("subscription_id").notNull(),
  cents: integer("cents").notNull(),
  stripeId: text("stripe_id").notNull(),
});

export type Subscription = typeof subscriptions.$inferSelect;
