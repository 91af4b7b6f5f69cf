import { db } from "../db.js";
import { sendEmail } from "../integrations/messaging.js";
import { chargeCard, refundCharge, stripe } from "../integrations/stripe.js";
import type { Caller } from "../lib/context.js";
import { ClinicError } from "../lib/errors.js";
import type { Result } from "../lib/result.js";
import { getAppointment, getPatient } from "./patients.js";

export const DEPOSIT_CENTS = 2500;

async function recordPayment(caller: Caller, kind: "deposit" | "balance" | "refund", cents: number, stripeId: string) {
  await db
    .insertInto("payments")
    .values({ clinic_id: caller.clinicId, patient_id: caller.patientId, kind, cents, stripe_id: stripeId })
    .execute();
}

export async function payDeposit(caller: Caller, appointmentId: number): Promise<Result<{ paymentId: string }>> {
  const patient = await getPatient(caller);
  const appointment = await getAppointment(caller, appointmentId);
  if (appointment.status !== "booked") return { ok: false, error: "This appointment was cancelled." };
  if (appointment.deposit_intent) return { ok: true, value: { paymentId: appointment.deposit_intent } };

  const charge = await chargeCard(patient, DEPOSIT_CENTS, `Deposit for appointment ${appointment.id}`);
  if (!charge.ok) return charge;

  await db
    .updateTable("appointments")
    .set({ deposit_intent: charge.value })
    .where("clinic_id", "=", caller.clinicId)
    .where("id", "=", appointment.id)
    .execute();
  await recordPayment(caller, "deposit", DEPOSIT_CENTS, charge.value);
  await sendEmail(patient.email, "Receipt", `We received your deposit for appointment ${appointment.id}.`);
  return { ok: true, value: { paymentId: charge.value } };
}

export async function returnDeposit(caller: Caller, paymentIntent: string) {
  const refund = await refundCharge(paymentIntent, DEPOSIT_CENTS);
  if (refund.ok) await recordPayment(caller, "refund", -DEPOSIT_CENTS, refund.value);
  return refund;
}

export async function payBalance(caller: Caller, cents: number) {
  const patient = await getPatient(caller);
  if (cents > patient.balance_cents) throw new ClinicError("That is more than you owe.");

  const intent = await stripe.paymentIntents.create({
    amount: cents,
    currency: "usd",
    customer: patient.stripe_customer,
    payment_method: patient.payment_method,
    off_session: true,
    confirm: true,
    description: "Account balance",
  });

  const remaining = patient.balance_cents - cents;
  await db
    .updateTable("patients")
    .set({ balance_cents: remaining })
    .where("clinic_id", "=", caller.clinicId)
    .where("id", "=", patient.id)
    .execute();
  await recordPayment(caller, "balance", cents, intent.id);
  return { paymentId: intent.id, remainingCents: remaining };
}
