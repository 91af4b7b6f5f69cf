import type { Job } from "bullmq";
import { addLedgerEntry, getSeller } from "../lib/db";
import { transferTo } from "../lib/stripe";

export async function processBonus({ data }: Job<{ sellerId: string; cents: number }>) {
  const seller = await getSeller(data.sellerId);
  const transfer = await transferTo(seller.stripe_account, data.cents);
  await addLedgerEntry(seller.id, "bonus", data.cents);
  return { transferId: transfer.id };
}
