import type Stripe from "stripe";
import type { Subscription } from "../db/schema.js";

export interface PaymentGateway {
  charge(subscription: Subscription, cents: number, description: string): Promise<string>;
  refund(paymentId: string, cents: number): Promise<string>;
}

export class StripeGateway implements PaymentGateway {
  constructor(private readonly stripe: Stripe) {}

  async charge(subscription: Subscription, cents: number, description: string) {
    const intent = await this.stripe.paymentIntents.create({
      amount: cents,
      currency: "usd",
      customer: subscription.stripeCustomer,
      payment_method: subscription.paymentMethod,
      off_session: true,
      confirm: true,
      description,
    });
    return intent.id;
  }

  async refund(paymentId: string, cents: number) {
    const refund = await this.stripe.refunds.create(
      { payment_intent: paymentId, amount: cents },
      { idempotencyKey: `cancel-${paymentId}` },
    );
    return refund.id;
  }
}
