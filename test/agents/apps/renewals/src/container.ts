import { WebClient } from "@slack/web-api";
import { drizzle } from "drizzle-orm/node-postgres";
import OpenAI from "openai";
import pg from "pg";
import { Resend } from "resend";
import Stripe from "stripe";
import { CrmClient } from "./clients/crm.js";
import { Mailer } from "./clients/mailer.js";
import { StripeGateway } from "./clients/payments.js";
import { TeamFeed } from "./clients/team-feed.js";
import { SubscriptionRepository } from "./db/repository.js";
import { BillingService } from "./services/billing.js";
import { NoticeService } from "./services/notices.js";

export function createServices(env = process.env) {
  const db = drizzle(new pg.Pool({ connectionString: env.DATABASE_URL }));
  const stripe = new Stripe(
    env.STRIPE_SECRET_KEY!,
    env.STRIPE_MOCK_PORT ? { host: "127.0.0.1", port: env.STRIPE_MOCK_PORT, protocol: "http" } : {},
  );
  const slack = new WebClient(env.SLACK_BOT_TOKEN, { slackApiUrl: env.SLACK_API_URL, retryConfig: { retries: 0 } });
  const openai = new OpenAI({ apiKey: env.OPENAI_API_KEY, baseURL: env.OPENAI_BASE_URL, maxRetries: 0 });

  const subscriptions = new SubscriptionRepository(db);
  const mailer = new Mailer(new Resend(env.RESEND_API_KEY), "billing@renewals.test");
  const crm = new CrmClient(env.CRM_URL!, env.CRM_TOKEN!);

  return {
    billing: new BillingService(subscriptions, new StripeGateway(stripe), mailer, new TeamFeed(slack)),
    notices: new NoticeService({ subscriptions, openai, mailer, crm }),
  };
}
