import { db } from "../db.js";
import { calendar } from "../integrations/calendar.js";
import { sendSms } from "../integrations/messaging.js";
import type { Caller } from "../lib/context.js";
import { ClinicError } from "../lib/errors.js";
import { DEPOSIT_CENTS, returnDeposit } from "./billing.js";
import { getAppointment, getPatient } from "./patients.js";

async function markSlot(clinicId: string, slotId: number, taken: boolean) {
  await db.updateTable("slots").set({ taken }).where("clinic_id", "=", clinicId).where("id", "=", slotId).execute();
}

export function openSlots({ clinicId }: Caller) {
  return db
    .selectFrom("slots")
    .select(["id", "starts_at"])
    .where("clinic_id", "=", clinicId)
    .where("taken", "=", false)
    .execute();
}

export async function book(caller: Caller, slotId: number) {
  const patient = await getPatient(caller);
  const slot = await db
    .selectFrom("slots")
    .selectAll()
    .where("clinic_id", "=", caller.clinicId)
    .where("id", "=", slotId)
    .executeTakeFirst();
  if (!slot || slot.taken) throw new ClinicError("That time is no longer free.");

  const event = await calendar.createEvent(caller.clinicId, slot.starts_at, patient.name);
  await markSlot(caller.clinicId, slot.id, true);
  const appointment = await db
    .insertInto("appointments")
    .values({ clinic_id: caller.clinicId, patient_id: patient.id, slot_id: slot.id, calendar_event: event.id })
    .returning("id")
    .executeTakeFirstOrThrow();

  // A courtesy: many patients have a landline on file.
  await sendSms(patient.phone, `Booked: ${slot.starts_at.toISOString()}`);
  return { appointmentId: appointment.id, startsAt: slot.starts_at };
}

export async function cancel(caller: Caller, appointmentId: number) {
  const appointment = await getAppointment(caller, appointmentId);
  if (appointment.status === "cancelled") throw new ClinicError("This appointment is already cancelled.");

  if (appointment.deposit_intent) await returnDeposit(caller, appointment.deposit_intent);
  if (appointment.calendar_event) await calendar.cancelEvent(appointment.calendar_event);
  await db
    .updateTable("appointments")
    .set({ status: "cancelled" })
    .where("clinic_id", "=", caller.clinicId)
    .where("id", "=", appointment.id)
    .execute();
  await markSlot(caller.clinicId, appointment.slot_id, false);
  return { cancelled: true, refundedCents: appointment.deposit_intent ? DEPOSIT_CENTS : 0 };
}
