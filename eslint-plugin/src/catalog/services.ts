import { adyen } from "./sdks/adyen.ts";
import { asyncRetry } from "./sdks/async-retry.ts";
import { awsEc2 } from "./sdks/aws-ec2.ts";
import { awsSqs } from "./sdks/aws-sqs.ts";
import { bullmq } from "./sdks/bullmq.ts";
import { circle } from "./sdks/circle.ts";
import { cloudflare } from "./sdks/cloudflare.ts";
import { coinbase } from "./sdks/coinbase.ts";
import { cron } from "./sdks/cron.ts";
import { discord } from "./sdks/discord.ts";
import { inngest } from "./sdks/inngest.ts";
import { langgraph } from "./sdks/langgraph.ts";
import { mastra } from "./sdks/mastra.ts";
import { mercadopago } from "./sdks/mercadopago.ts";
import { nodemailer } from "./sdks/nodemailer.ts";
import { pRetry } from "./sdks/p-retry.ts";
import { paypal } from "./sdks/paypal.ts";
import { plaid } from "./sdks/plaid.ts";
import { qstash } from "./sdks/qstash.ts";
import { random } from "./sdks/random.ts";
import { resend } from "./sdks/resend.ts";
import { sendgrid } from "./sdks/sendgrid.ts";
import { slack } from "./sdks/slack.ts";
import { square } from "./sdks/square.ts";
import { stripe } from "./sdks/stripe.ts";
import { telegram } from "./sdks/telegram.ts";
import { temporalWorkflow } from "./sdks/temporal-workflow.ts";
import { temporal } from "./sdks/temporal.ts";
import { trigger } from "./sdks/trigger.ts";
import { twilio } from "./sdks/twilio.ts";
import { wallets } from "./sdks/wallets.ts";
import { xero } from "./sdks/xero.ts";
import type { Sdk } from "./types.ts";

/** Payments, messages, queues, workflows and retries. */
export const SERVICES: readonly Sdk[] = [
  adyen,
  asyncRetry,
  awsEc2,
  awsSqs,
  bullmq,
  circle,
  cloudflare,
  coinbase,
  cron,
  discord,
  inngest,
  langgraph,
  mastra,
  mercadopago,
  nodemailer,
  pRetry,
  paypal,
  plaid,
  qstash,
  random,
  resend,
  sendgrid,
  slack,
  square,
  stripe,
  telegram,
  temporalWorkflow,
  temporal,
  trigger,
  twilio,
  wallets,
  xero,
];
