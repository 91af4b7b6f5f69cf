import Stripe from "stripe";

const api = new URL(process.env.STRIPE_API_BASE ?? "https://api.stripe.com");

export const stripe = new Stripe(process.env.STRIPE_SECRET_KEY ?? "", {
  host: api.hostname,
  port: api.port || 443,
  protocol: api.protocol === "http:" ? "http" : "https",
  // Someone is waiting in the chat: fail fast, and let the agent decide what to do.
  maxNetworkRetries: 0,
});
