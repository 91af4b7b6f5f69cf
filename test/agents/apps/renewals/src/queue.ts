import { Queue } from "bullmq";
import { Redis } from "ioredis";
import type { RenewalJob } from "./events.js";

export const QUEUE_NAME = "renewals";

export const connection = new Redis(process.env.REDIS_URL!, { maxRetriesPerRequest: null });

export const renewalsQueue = new Queue<RenewalJob>(QUEUE_NAME, {
  connection,
  defaultJobOptions: {
    attempts: 5,
    backoff: { type: "exponential", delay: Number(process.env.JOB_BACKOFF_MS ?? 30_000) },
    removeOnComplete: 1000,
  },
});
