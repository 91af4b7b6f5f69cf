import { db } from "../db.js";
import { sendEmail, sendSms, tellNurses } from "../integrations/messaging.js";
import type { Caller } from "../lib/context.js";
import { ClinicError } from "../lib/errors.js";

export async function getPatient({ clinicId, patientId }: Caller) {
  const patient = await db
    .selectFrom("patients")
    .selectAll()
    .where("clinic_id", "=", clinicId)
    .where("id", "=", patientId)
    .executeTakeFirst();
  if (!patient) throw new ClinicError("We could not find your chart.");
  return patient;
}

export async function getAppointment({ clinicId, patientId }: Caller, id: number) {
  const appointment = await db
    .selectFrom("appointments")
    .selectAll()
    .where("clinic_id", "=", clinicId)
    .where("patient_id", "=", patientId)
    .where("id", "=", id)
    .executeTakeFirst();
  if (!appointment) throw new ClinicError("No such appointment.");
  return appointment;
}

export async function textReminder(caller: Caller, appointmentId: number) {
  const patient = await getPatient(caller);
  const appointment = await getAppointment(caller, appointmentId);
  return sendSms(patient.phone, `Reminder: details of your visit are at https://clinic.test/a/${appointment.id}`);
}

export async function emailSummary(caller: Caller, appointmentId: number) {
  const patient = await getPatient(caller);
  const appointment = await getAppointment(caller, appointmentId);
  if (!appointment.summary) throw new ClinicError("The doctor has not written the summary yet.");
  await sendEmail(patient.email, "Visit summary", appointment.summary);
  return { sentTo: patient.email };
}

export async function requestRefill(caller: Caller, medication: string, note: string) {
  const patient = await getPatient(caller);
  const request = await db
    .insertInto("refill_requests")
    .values({ clinic_id: caller.clinicId, patient_id: patient.id, medication, note })
    .returning("id")
    .executeTakeFirstOrThrow();
  await tellNurses(caller.clinicId, `Refill #${request.id}: ${medication} for chart ${patient.id}. ${note}`);
  return { requestId: request.id };
}
