import Stripe from "stripe";

export class BillingService {
  constructor(secretKey, storage, mailer) {
    const port = process.env.STRIPE_MOCK_PORT;
    this.stripe = new Stripe(secretKey, port ? { host: "127.0.0.1", port, protocol: "http" } : {});
    this.storage = storage;
    this.mailer = mailer;
  }

  async statement(clientName) {
    const payments = (await this.storage.load("payments")).filter((p) => p.client === clientName);
    return { paidCents: payments.reduce((sum, p) => sum + p.cents, 0), payments };
  }

  async charge(clientName, cents, description) {
    const client = await this.storage.getClient(clientName);
    const payments = await this.storage.load("payments");

    const intent = await this.stripe.paymentIntents.create({
      customer: client.stripeId,
      amount: cents,
      currency: "gbp",
      description,
      confirm: true,
      off_session: true,
    });

    const payment = { id: intent.id, client: clientName, cents, description, date: new Date().toISOString() };
    payments.push(payment);
    await this.storage.save("payments", payments);

    await this.mailer.send(client.email, "Receipt", `Thanks! I received £${cents / 100} for: ${description}`);
    return payment;
  }

  async addItems(clientName, items) {
    const client = await this.storage.getClient(clientName);
    for (const item of items) {
      await this.stripe.invoiceItems.create({
        customer: client.stripeId,
        amount: item.cents,
        currency: "gbp",
        description: item.label,
      });
    }
  }
}
