import { WebClient } from "@slack/web-api";
import axios from "axios";
import { Worker } from "bullmq";
import { Redis } from "ioredis";
import { HttpGateway } from "./adapters/http.gateway.js";
import { LoyaltyRepository } from "./adapters/loyalty.repository.js";
import { config } from "./config.js";
import { HelpdeskProcessor } from "./helpdesk.processor.js";
import { TicketAgent } from "./ticket.agent.js";

// Each shop has its own worker. They share one Redis, and the prefix keeps them apart.
async function bootstrap(): Promise<void> {
  const redis = new Redis(config.REDIS_URL, { maxRetriesPerRequest: null });
  const slack = new WebClient(config.SLACK_BOT_TOKEN, {
    slackApiUrl: config.SLACK_API_URL,
    retryConfig: { retries: 0 },
  });
  const gateway = new HttpGateway(
    axios.create({
      baseURL: `${config.GATEWAY_URL}/shops/${config.SHOP}`,
      headers: { Authorization: `Bearer ${config.GATEWAY_TOKEN}` },
      timeout: 10_000,
    }),
  );
  const loyalty = new LoyaltyRepository(redis, config.SHOP);
  const agent = new TicketAgent(config.AGENT_MODEL, gateway, loyalty);
  const processor = new HelpdeskProcessor(gateway, loyalty, slack, agent);

  const worker = new Worker("helpdesk", (job) => processor.process(job), {
    connection: redis,
    prefix: config.SHOP,
    concurrency: 5,
    stalledInterval: config.STALLED_INTERVAL_MS,
  });
  worker.on("failed", (job, error) => console.error(`${job?.name} ${job?.id} failed: ${error.message}`));
  await worker.waitUntilReady();
}

await bootstrap();
