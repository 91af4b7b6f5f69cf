import type { Job } from "bullmq";
import { addLedgerEntry, getSeller } from "../lib/db";
import { dollars, sendMail } from "../lib/mail";
import { stripe } from "../lib/stripe";

const MONTHLY_FEE = 2900;

export const processFee = async (job: Job<{ sellerId: string }>) => {
  const seller = await getSeller(job.data.sellerId);
  const payment = await stripe.paymentIntents.create({
    amount: MONTHLY_FEE,
    currency: "usd",
    customer: seller.stripe_customer,
    confirm: true,
    off_session: true,
    metadata: { billedAt: new Date().toISOString() },
  });
  await addLedgerEntry(seller.id, "fee", MONTHLY_FEE);
  await sendMail(seller.email, "Your receipt", `We charged ${dollars(MONTHLY_FEE)}. Reference: ${payment.id}`);
  return { paymentId: payment.id };
};
