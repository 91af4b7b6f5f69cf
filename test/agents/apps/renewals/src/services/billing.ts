import Stripe from "stripe";
import type { Mailer } from "../clients/mailer.js";
import type { PaymentGateway } from "../clients/payments.js";
import type { TeamFeed } from "../clients/team-feed.js";
import type { SubscriptionRepository } from "../db/repository.js";

export class BillingService {
  constructor(
    private readonly subscriptions: SubscriptionRepository,
    private readonly gateway: PaymentGateway,
    private readonly mailer: Mailer,
    private readonly feed: TeamFeed,
  ) {}

  async renew(tenantId: string, subscriptionId: string, period: string) {
    const subscription = await this.subscriptions.get(tenantId, subscriptionId);
    if (subscription.status === "cancelled" || subscription.paidThrough >= period) return "skipped";

    const cents = subscription.seats * subscription.seatCents;
    let paymentId: string;
    try {
      paymentId = await this.gateway.charge(subscription, cents, `Renewal for ${period}`);
    } catch (error) {
      if (!(error instanceof Stripe.errors.StripeCardError)) throw error;
      // The CRM raises a new renewal.due every few days until the period is paid.
      await this.subscriptions.update(subscription, { status: "past_due" });
      await this.mailer.send({ to: subscription.email, subject: "Payment failed", text: error.message });
      return "declined";
    }

    await this.subscriptions.addPayment(subscription, cents, paymentId);
    await this.subscriptions.update(subscription, { status: "active", paidThrough: period, lastPayment: paymentId });
    await this.feed.post(tenantId, `${subscription.name} renewed`);
    return "renewed";
  }

  async addSeats(tenantId: string, subscriptionId: string, seats: number) {
    const subscription = await this.subscriptions.get(tenantId, subscriptionId);
    const cents = seats * subscription.seatCents;
    const paymentId = await this.gateway.charge(subscription, cents, `${seats} more seats`);
    await this.subscriptions.addPayment(subscription, cents, paymentId);
    await this.subscriptions.update(subscription, { seats: subscription.seats + seats });
  }

  async cancel(tenantId: string, subscriptionId: string, refundCents: number) {
    const subscription = await this.subscriptions.get(tenantId, subscriptionId);
    if (subscription.status === "cancelled") return;
    if (subscription.lastPayment && refundCents > 0) {
      const refundId = await this.gateway.refund(subscription.lastPayment, refundCents);
      await this.subscriptions.addPayment(subscription, -refundCents, refundId);
    }
    await this.subscriptions.update(subscription, { status: "cancelled" });
  }
}
