import Stripe from "stripe";
import type { Patient } from "../db.js";
import { messageOf, type Result } from "../lib/result.js";

const mockPort = process.env.STRIPE_MOCK_PORT;

export const stripe = new Stripe(
  process.env.STRIPE_SECRET_KEY!,
  mockPort ? { host: "127.0.0.1", port: mockPort, protocol: "http" } : {},
);

export async function chargeCard(patient: Patient, cents: number, description: string): Promise<Result<string>> {
  try {
    const intent = await stripe.paymentIntents.create({
      amount: cents,
      currency: "usd",
      customer: patient.stripe_customer,
      payment_method: patient.payment_method,
      off_session: true,
      confirm: true,
      description,
    });
    return { ok: true, value: intent.id };
  } catch (error) {
    return { ok: false, error: messageOf(error) };
  }
}

export async function refundCharge(paymentIntent: string, cents: number): Promise<Result<string>> {
  try {
    const refund = await stripe.refunds.create({ payment_intent: paymentIntent, amount: cents });
    return { ok: true, value: refund.id };
  } catch (error) {
    console.error("refund failed", paymentIntent, messageOf(error));
    return { ok: false, error: messageOf(error) };
  }
}
