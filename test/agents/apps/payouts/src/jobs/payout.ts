import type { Job } from "bullmq";
import { addLedgerEntry, getSeller, pool } from "../lib/db";
import { dollars, sendMail } from "../lib/mail";
import { transferTo } from "../lib/stripe";

export async function processPayout(job: Job<{ sellerId: string }>) {
  const seller = await getSeller(job.data.sellerId);
  const { rows: sales } = await pool.query<{ id: number; net_cents: number }>(
    "SELECT id, net_cents FROM sales WHERE seller_id = $1 AND NOT paid_out ORDER BY id DESC",
    [seller.id],
  );
  if (sales.length === 0) return { total: 0 };

  // One transfer per sale, so that each can be reversed by itself.
  let total = 0;
  for (const sale of sales) {
    await transferTo(seller.stripe_account, sale.net_cents);
    total += sale.net_cents;
  }

  await addLedgerEntry(seller.id, "payout", total);
  await sendMail(seller.email, "Your payout is on its way", `We sent ${dollars(total)} for ${sales.length} sales.`);
  await pool.query("UPDATE sales SET paid_out = true WHERE id = ANY($1)", [sales.map((sale) => sale.id)]);
  return { total };
}
