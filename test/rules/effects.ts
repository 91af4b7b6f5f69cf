// The openings that the samples of the rules about repeated effects share.

export const STRIPE = `import Stripe from "stripe"; const stripe = new Stripe("k");`;
export const RESEND = `import { Resend } from "resend"; const resend = new Resend();`;
export const SLACK = `import { WebClient } from "@slack/web-api"; const slack = new WebClient();`;
export const TELEGRAM = `import { Bot } from "grammy"; const bot = new Bot("t");`;

/** A tool whose input is `id` and `cents`. */
export const inTool = (head, body) => `import { tool } from "ai"; import { z } from "zod"; ${head}
export const act = tool({ inputSchema: z.object({ id: z.string(), cents: z.number() }), execute: async ({ id, cents }) => {
  ${body}
} });`;

/** A queue's job whose data is `id` and `cents`. */
export const inJob = (head, body) => `import type { Job } from "bullmq"; ${head}
export async function work(job: Job<{ id: string; cents: number }>) {
  const { id, cents } = job.data;
  ${body}
}`;

export const inFunction = (head, body) => `${head}
export async function run(id: string, cents: number) {
  ${body}
}`;

export const CHARGE = `stripe.charges.create({ customer: id, amount: cents })`;
export const MAIL = `resend.emails.send({ from: "a", to: id, subject: "Paid", text: \`\${cents}\` })`;
export const POST = `slack.chat.postMessage({ channel: id, text: \`\${cents}\` })`;
export const MESSAGE = `bot.api.sendMessage(id, \`\${cents}\`)`;

/** The scope that a fix gives to a BullMQ job. */
export const JOB_SCOPE = "scope: `${job.queueQualifiedName}:${job.id}:${job.timestamp}`";
