import { type Generated, Kysely, PostgresDialect, type Selectable } from "kysely";
import pg from "pg";

export interface Database {
  patients: {
    clinic_id: string;
    id: number;
    name: string;
    email: string;
    phone: string;
    stripe_customer: string;
    payment_method: string;
    balance_cents: number;
  };
  slots: { clinic_id: string; id: number; starts_at: Date; taken: boolean };
  appointments: {
    clinic_id: string;
    id: Generated<number>;
    patient_id: number;
    slot_id: number;
    status: Generated<"booked" | "cancelled">;
    calendar_event: string | null;
    deposit_intent: string | null;
    summary: string | null;
  };
  payments: {
    id: Generated<number>;
    clinic_id: string;
    patient_id: number;
    kind: "deposit" | "balance" | "refund";
    cents: number;
    stripe_id: string;
  };
  refill_requests: {
    id: Generated<number>;
    clinic_id: string;
    patient_id: number;
    medication: string;
    note: string;
    status: Generated<"open" | "done">;
  };
}

export type Patient = Selectable<Database["patients"]>;

export const db = new Kysely<Database>({
  dialect: new PostgresDialect({ pool: new pg.Pool({ connectionString: process.env.DATABASE_URL }) }),
});
