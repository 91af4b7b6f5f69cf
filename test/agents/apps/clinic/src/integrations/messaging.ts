import { WebClient } from "@slack/web-api";
import { Resend } from "resend";
import twilio from "twilio";
import { messageOf, type Result } from "../lib/result.js";

const resend = new Resend(process.env.RESEND_API_KEY);
const slack = new WebClient(process.env.SLACK_BOT_TOKEN, {
  slackApiUrl: process.env.SLACK_API_URL,
  retryConfig: { retries: 0 },
});
const sms = twilio(process.env.TWILIO_ACCOUNT_SID, process.env.TWILIO_AUTH_TOKEN);
if (process.env.TWILIO_BASE_URL) sms.api.baseUrl = process.env.TWILIO_BASE_URL;

export async function sendSms(to: string, body: string): Promise<Result<string>> {
  try {
    const message = await sms.messages.create({ from: "+15005550006", to, body });
    return { ok: true, value: message.sid };
  } catch (error) {
    console.error("sms failed", messageOf(error));
    return { ok: false, error: messageOf(error) };
  }
}

export async function sendEmail(to: string, subject: string, text: string) {
  const { data } = await resend.emails.send({ from: "care@clinic.test", to, subject, text });
  return data?.id;
}

export async function tellNurses(clinicId: string, text: string) {
  await slack.chat.postMessage({ channel: `#nurses-${clinicId}`, text });
}
