import { Worker } from "bullmq";
import IORedis from "ioredis";
import { processBonus } from "./jobs/bonus";
import { processFee } from "./jobs/fee";
import { processPayout } from "./jobs/payout";
import { pool } from "./lib/db";

const options = {
  connection: new IORedis(process.env.REDIS_URL!, { maxRetriesPerRequest: null }),
  concurrency: 4,
  stalledInterval: Number(process.env.STALLED_INTERVAL_MS ?? 30_000),
};

const workers = [
  new Worker("payouts", processPayout, options),
  new Worker("fees", processFee, options),
  new Worker("referral-bonuses", processBonus, options),
  new Worker("volume-bonuses", processBonus, options),
];

for (const worker of workers) {
  worker.on("failed", (job, err) => console.error(`[${worker.name}] job ${job?.id} failed: ${err.message}`));
}

process.on("SIGTERM", async () => {
  await Promise.all(workers.map((worker) => worker.close()));
  await pool.end();
  process.exit(0);
});
