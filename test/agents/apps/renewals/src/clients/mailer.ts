import type { Resend } from "resend";

export interface Mail {
  to: string;
  subject: string;
  text: string;
}

export class Mailer {
  constructor(
    private readonly resend: Resend,
    private readonly from: string,
  ) {}

  async send(mail: Mail): Promise<void> {
    await this.resend.emails.send({ from: this.from, ...mail });
  }
}
