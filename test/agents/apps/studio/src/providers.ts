import { createClient } from "./http.js";

const payments = createClient(process.env.PAYMENTS_URL!, process.env.PAYMENTS_API_KEY!);
const sms = createClient(process.env.SMS_URL!, process.env.SMS_API_KEY!);

export function chargeCard(customer: string, amount: number, description: string) {
  return payments.post<{ id: string }>("/v2/charges", { customer, amount, currency: "EUR", description });
}

export function refundCharge(chargeId: string, reason: string) {
  return payments.post<{ id: string }>(`/v2/charges/${chargeId}/refunds`, { reason });
}

export async function sendSms(to: string, text: string) {
  await sms.post("/messages", { from: "Studio", to, text });
}
