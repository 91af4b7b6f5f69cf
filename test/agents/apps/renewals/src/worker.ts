import { type Job, Worker } from "bullmq";
import { createServices } from "./container.js";
import type { RenewalJob } from "./events.js";
import { connection, QUEUE_NAME } from "./queue.js";

const { billing, notices } = createServices();

async function processJob(job: Job<RenewalJob>) {
  const event = job.data;
  switch (event.type) {
    case "renewal.due":
      return billing.renew(event.tenantId, event.subscriptionId, event.period);
    case "seats.added":
      return billing.addSeats(event.tenantId, event.subscriptionId, event.seats);
    case "subscription.cancelled":
      return billing.cancel(event.tenantId, event.subscriptionId, event.refundCents);
    case "renewal.upcoming":
      return notices.renewalNotice(event.tenantId, event.subscriptionId, event.daysLeft);
    case "price.changed":
      return notices.priceChange(event.tenantId, event.subscriptionId, event.seatCents);
  }
}

const lockDuration = Number(process.env.JOB_LOCK_MS ?? 30_000);
const worker = new Worker<RenewalJob>(QUEUE_NAME, processJob, {
  connection,
  concurrency: 5,
  lockDuration,
  stalledInterval: lockDuration / 2,
});

worker.on("ready", () => console.log("worker ready"));
worker.on("failed", (job, error) => console.error(`${job?.name} ${job?.id} failed: ${error.message}`));
worker.on("error", (error) => console.error(error.message));

process.on("SIGTERM", async () => {
  await worker.close();
  process.exit(0);
});
