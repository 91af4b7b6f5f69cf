import { adyen } from "./sdks/adyen.ts";
import { asyncRetry } from "./sdks/async-retry.ts";
import { awsEc2 } from "./sdks/aws-ec2.ts";
import { awsLambda } from "./sdks/aws-lambda.ts";
import { awsMessages } from "./sdks/aws-messages.ts";
import { awsSqs } from "./sdks/aws-sqs.ts";
import { bull, bullmq } from "./sdks/bullmq.ts";
import { circle } from "./sdks/circle.ts";
import { clocks } from "./sdks/clocks.ts";
import { cloudflare } from "./sdks/cloudflare.ts";
import { cockatiel } from "./sdks/cockatiel.ts";
import { coinbase } from "./sdks/coinbase.ts";
import { cron } from "./sdks/cron.ts";
import { discord } from "./sdks/discord.ts";
import { exponentialBackoff } from "./sdks/exponential-backoff.ts";
import { graphileWorker } from "./sdks/graphile-worker.ts";
import { hashes } from "./sdks/hashes.ts";
import { hatchet } from "./sdks/hatchet.ts";
import { inngest } from "./sdks/inngest.ts";
import { jira } from "./sdks/jira.ts";
import { kafkajs } from "./sdks/kafkajs.ts";
import { langgraph } from "./sdks/langgraph.ts";
import { linear } from "./sdks/linear.ts";
import { mailgun } from "./sdks/mailgun.ts";
import { mastra } from "./sdks/mastra.ts";
import { mercadopago } from "./sdks/mercadopago.ts";
import { nodemailer } from "./sdks/nodemailer.ts";
import { notion } from "./sdks/notion.ts";
import { pRetry } from "./sdks/p-retry.ts";
import { paypal } from "./sdks/paypal.ts";
import { pgBoss } from "./sdks/pg-boss.ts";
import { plaid } from "./sdks/plaid.ts";
import { postmark } from "./sdks/postmark.ts";
import { qstash } from "./sdks/qstash.ts";
import { random } from "./sdks/random.ts";
import { resend } from "./sdks/resend.ts";
import { sendgrid } from "./sdks/sendgrid.ts";
import { slack } from "./sdks/slack.ts";
import { sqsConsumer } from "./sdks/sqs-consumer.ts";
import { square } from "./sdks/square.ts";
import { stripe } from "./sdks/stripe.ts";
import { telegram } from "./sdks/telegram.ts";
import { temporalWorkflow } from "./sdks/temporal-workflow.ts";
import { temporal } from "./sdks/temporal.ts";
import { trigger } from "./sdks/trigger.ts";
import { twilio } from "./sdks/twilio.ts";
import { twitter } from "./sdks/twitter.ts";
import { upstashWorkflow } from "./sdks/upstash-workflow.ts";
import { vercelWorkflow } from "./sdks/vercel-workflow.ts";
import { wallets } from "./sdks/wallets.ts";
import { xero } from "./sdks/xero.ts";
import { BUSINESS } from "./sdks/business.ts";
import { MESSAGES } from "./sdks/messages.ts";
import { PAYMENTS } from "./sdks/payments.ts";
import { QUEUES } from "./sdks/queues.ts";
import { RUNTIME_SERVICES } from "./sdks/runtimes.ts";
import { WORKFLOWS } from "./sdks/workflows.ts";
import type { Sdk } from "./types.ts";

/** Payments, messages, queues, workflows and retries. */
export const SERVICES: readonly Sdk[] = [
  adyen,
  asyncRetry,
  awsEc2,
  awsLambda,
  awsMessages,
  awsSqs,
  bullmq,
  bull,
  circle,
  clocks,
  cloudflare,
  cockatiel,
  coinbase,
  cron,
  discord,
  exponentialBackoff,
  graphileWorker,
  hashes,
  hatchet,
  inngest,
  jira,
  kafkajs,
  langgraph,
  linear,
  mailgun,
  mastra,
  mercadopago,
  nodemailer,
  notion,
  pRetry,
  paypal,
  pgBoss,
  plaid,
  postmark,
  qstash,
  random,
  resend,
  sendgrid,
  slack,
  sqsConsumer,
  square,
  stripe,
  telegram,
  temporalWorkflow,
  temporal,
  trigger,
  twilio,
  twitter,
  upstashWorkflow,
  vercelWorkflow,
  wallets,
  xero,
  ...BUSINESS,
  ...MESSAGES,
  ...PAYMENTS,
  ...QUEUES,
  ...RUNTIME_SERVICES,
  ...WORKFLOWS,
];
