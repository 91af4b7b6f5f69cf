import { adyen } from "./sdks/adyen.ts";
import { aiSdk } from "./sdks/ai.ts";
import { anthropic } from "./sdks/anthropic.ts";
import { asyncRetry } from "./sdks/async-retry.ts";
import { awsDynamodb } from "./sdks/aws-dynamodb.ts";
import { awsEc2 } from "./sdks/aws-ec2.ts";
import { awsS3 } from "./sdks/aws-s3.ts";
import { awsSqs } from "./sdks/aws-sqs.ts";
import { axios } from "./sdks/axios.ts";
import { azureDevops } from "./sdks/azure-devops.ts";
import { bullmq } from "./sdks/bullmq.ts";
import { circle } from "./sdks/circle.ts";
import { claudeAgent } from "./sdks/claude-agent.ts";
import { cloudflare } from "./sdks/cloudflare.ts";
import { coinbase } from "./sdks/coinbase.ts";
import { cron } from "./sdks/cron.ts";
import { discord } from "./sdks/discord.ts";
import { drizzle } from "./sdks/drizzle.ts";
import { fastmcp } from "./sdks/fastmcp.ts";
import { fetchApi } from "./sdks/fetch.ts";
import { firestore } from "./sdks/firestore.ts";
import { genkit } from "./sdks/genkit.ts";
import { googleAi } from "./sdks/google-ai.ts";
import { googleStorage } from "./sdks/google-storage.ts";
import { googleWorkspace } from "./sdks/google-workspace.ts";
import { got } from "./sdks/got.ts";
import { inngest } from "./sdks/inngest.ts";
import { javascript } from "./sdks/javascript.ts";
import { knex } from "./sdks/knex.ts";
import { kysely } from "./sdks/kysely.ts";
import { langchain } from "./sdks/langchain.ts";
import { langgraph } from "./sdks/langgraph.ts";
import { mastra } from "./sdks/mastra.ts";
import { mcp } from "./sdks/mcp.ts";
import { mercadopago } from "./sdks/mercadopago.ts";
import { mongodb } from "./sdks/mongodb.ts";
import { nodeFs } from "./sdks/node-fs.ts";
import { nodeHttp } from "./sdks/node-http.ts";
import { nodeWaits } from "./sdks/node-waits.ts";
import { nodemailer } from "./sdks/nodemailer.ts";
import { octokit } from "./sdks/octokit.ts";
import { openaiAgents } from "./sdks/openai-agents.ts";
import { openai } from "./sdks/openai.ts";
import { pRetry } from "./sdks/p-retry.ts";
import { paypal } from "./sdks/paypal.ts";
import { pg } from "./sdks/pg.ts";
import { plaid } from "./sdks/plaid.ts";
import { prisma } from "./sdks/prisma.ts";
import { qstash } from "./sdks/qstash.ts";
import { random } from "./sdks/random.ts";
import { redis } from "./sdks/redis.ts";
import { resend } from "./sdks/resend.ts";
import { routes } from "./sdks/routes.ts";
import { sendgrid } from "./sdks/sendgrid.ts";
import { slack } from "./sdks/slack.ts";
import { sql } from "./sdks/sql.ts";
import { square } from "./sdks/square.ts";
import { stripe } from "./sdks/stripe.ts";
import { supabase } from "./sdks/supabase.ts";
import { telegram } from "./sdks/telegram.ts";
import { temporalWorkflow } from "./sdks/temporal-workflow.ts";
import { temporal } from "./sdks/temporal.ts";
import { trigger } from "./sdks/trigger.ts";
import { twilio } from "./sdks/twilio.ts";
import { wallets } from "./sdks/wallets.ts";
import { xero } from "./sdks/xero.ts";
import type { Sdk } from "./types.ts";

/** Where two match a call, the first wins. */
export const SDKS: readonly Sdk[] = [
  adyen,
  aiSdk,
  anthropic,
  asyncRetry,
  awsDynamodb,
  awsEc2,
  awsS3,
  awsSqs,
  axios,
  azureDevops,
  bullmq,
  circle,
  claudeAgent,
  cloudflare,
  coinbase,
  cron,
  discord,
  drizzle,
  fastmcp,
  fetchApi,
  firestore,
  genkit,
  googleAi,
  googleStorage,
  googleWorkspace,
  got,
  inngest,
  javascript,
  knex,
  kysely,
  langchain,
  langgraph,
  mastra,
  mcp,
  mercadopago,
  mongodb,
  nodeFs,
  nodeHttp,
  nodeWaits,
  nodemailer,
  octokit,
  openaiAgents,
  openai,
  pRetry,
  paypal,
  pg,
  plaid,
  prisma,
  qstash,
  random,
  redis,
  resend,
  routes,
  sendgrid,
  slack,
  square,
  stripe,
  supabase,
  telegram,
  temporalWorkflow,
  temporal,
  trigger,
  twilio,
  wallets,
  xero,
  sql,
];
