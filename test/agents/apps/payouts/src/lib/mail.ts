import { Resend } from "resend";

const resend = new Resend(process.env.RESEND_API_KEY);

export async function sendMail(to: string, subject: string, text: string) {
  const { error } = await resend.emails.send({ from: "payouts@market.test", to, subject, text });
  if (error) throw new Error(`Could not send "${subject}": ${error.message}`);
}

export const dollars = (cents: number) => `$${(cents / 100).toFixed(2)}`;
