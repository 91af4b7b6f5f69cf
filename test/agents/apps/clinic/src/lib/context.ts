import type { Request } from "express";

export interface Caller {
  clinicId: string;
  patientId: number;
}

/** The portal's gateway signs the patient in and sets these headers. */
export function callerOf(req: Request): Caller | undefined {
  const clinicId = req.header("x-clinic-id");
  const patientId = Number(req.header("x-patient-id"));
  return clinicId && patientId ? { clinicId, patientId } : undefined;
}
