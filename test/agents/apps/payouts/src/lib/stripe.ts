import { randomUUID } from "node:crypto";
import Stripe from "stripe";

const mockPort = process.env.STRIPE_MOCK_PORT;

export const stripe = new Stripe(process.env.STRIPE_SECRET_KEY!, {
  maxNetworkRetries: 1,
  ...(mockPort && { host: "127.0.0.1", port: mockPort, protocol: "http" }),
});

export function transferTo(account: string, cents: number) {
  return stripe.transfers.create(
    { amount: cents, currency: "usd", destination: account },
    { idempotencyKey: randomUUID() },
  );
}
