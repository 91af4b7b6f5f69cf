import pg from "pg";

export const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });

export interface Member {
  id: string;
  phone: string;
  customer_ref: string;
  wallet_cents: number;
}
