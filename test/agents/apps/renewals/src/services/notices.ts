import type OpenAI from "openai";
import type { CrmClient } from "../clients/crm.js";
import type { Mailer } from "../clients/mailer.js";
import type { SubscriptionRepository } from "../db/repository.js";

interface Dependencies {
  subscriptions: SubscriptionRepository;
  openai: OpenAI;
  mailer: Mailer;
  crm: CrmClient;
}

export class NoticeService {
  constructor(private readonly deps: Dependencies) {}

  async renewalNotice(tenantId: string, subscriptionId: string, daysLeft: number) {
    const { subscriptions, openai, mailer, crm } = this.deps;
    const subscription = await subscriptions.get(tenantId, subscriptionId);

    const completion = await openai.chat.completions.create({
      model: "gpt-5-mini",
      messages: [
        { role: "system", content: "Write a short, friendly renewal notice in plain text." },
        { role: "user", content: `${subscription.name}, ${subscription.seats} seats, renews in ${daysLeft} days.` },
      ],
    });
    const text = completion.choices[0]?.message.content;
    if (!text) throw new Error("The model wrote nothing");

    await mailer.send({ to: subscription.email, subject: "Your plan renews soon", text });
    await crm.logActivity(tenantId, subscriptionId, `Sent the ${daysLeft}-day renewal notice`);
  }

  /** Our terms say that every billing contact is told of a new price. */
  async priceChange(tenantId: string, subscriptionId: string, seatCents: number) {
    const subscription = await this.deps.subscriptions.get(tenantId, subscriptionId);
    for (const contact of await this.deps.subscriptions.contactsOf(subscription)) {
      await this.deps.mailer.send({
        to: contact.email,
        subject: "New price",
        text: `From your next renewal, a seat costs $${(seatCents / 100).toFixed(2)}.`,
      });
    }
    await this.deps.subscriptions.update(subscription, { seatCents });
  }
}
