import { z } from "zod";

export const config = z
  .object({
    SHOP: z.string(),
    REDIS_URL: z.string(),
    GATEWAY_URL: z.string(),
    GATEWAY_TOKEN: z.string(),
    SLACK_BOT_TOKEN: z.string(),
    SLACK_API_URL: z.string().optional(),
    AGENT_MODEL: z.string().default("openai/gpt-5-mini"),
    STALLED_INTERVAL_MS: z.coerce.number().default(30_000),
  })
  .parse(process.env);
