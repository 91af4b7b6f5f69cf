import { Resend } from "resend";

export class Mailer {
  constructor(apiKey, from) {
    this.resend = new Resend(apiKey);
    this.from = from;
  }

  async send(to, subject, text) {
    const { data, error } = await this.resend.emails.send({ from: this.from, to, subject, text });
    if (error) throw new Error(`Email failed: ${error.message}`);
    return data.id;
  }
}
