import { Pool } from "pg";

export const pool = new Pool({ connectionString: process.env.DATABASE_URL });

export type Seller = { id: string; email: string; stripe_account: string; stripe_customer: string };

export async function getSeller(id: string) {
  const result = await pool.query<Seller>("SELECT * FROM sellers WHERE id = $1", [id]);
  if (result.rowCount === 0) throw new Error(`Seller ${id} not found`);
  return result.rows[0];
}

export async function addLedgerEntry(sellerId: string, kind: "payout" | "bonus" | "fee", cents: number) {
  await pool.query("INSERT INTO ledger (seller_id, kind, cents) VALUES ($1, $2, $3)", [sellerId, kind, cents]);
}
