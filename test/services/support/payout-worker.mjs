// A BullMQ worker for many machines. The queue may run a job again, after an error or because its worker died or
// stalled, and the bank takes no idempotency key. So the workers share their records in PostgreSQL.
import { Worker } from "bullmq";
import pg from "pg";
import { configure, guardEffect, memoryStore } from "surefoot-runtime";
import { postgresStore } from "surefoot-runtime/postgres";

// `leaseMs` is short in the tests. Both it and BullMQ's times are 30 seconds by default.
const { redis, postgres, bank, queue, leaseMs, sharesStore } = JSON.parse(process.argv[2]);

configure({ store: sharesStore ? postgresStore(new pg.Pool(postgres).on("error", console.error)) : memoryStore() });

async function askBank(path, init) {
  const response = await fetch(`${bank}${path}`, init);
  if (!response.ok) throw new Error(`The bank answered ${response.status}`);
  return response.json();
}

function payOut(job) {
  return guardEffect(
    {
      action: "pay out",
      params: job.data,
      // A job's id is unique only within its queue, and is used again once the job is removed.
      scope: `${job.queueName}:${job.id}:${job.timestamp}`,
      leaseMs,
      // A transfer that the bank does not list may still be on its way, so that case is left for a person.
      async reconcile(key) {
        const [transfer] = await askBank(`/transfers?reference=${key}`);
        return transfer && { applied: true, value: transfer };
      },
    },
    (key) =>
      askBank("/transfers", { method: "POST", body: JSON.stringify({ ...job.data, reference: key, by: process.pid }) }),
  );
}

const worker = new Worker(queue, payOut, {
  connection: redis,
  lockDuration: leaseMs,
  stalledInterval: leaseMs / 2,
  maxStalledCount: 5,
});
worker.on("error", (error) => process.send({ error: error.message }));
process.on("disconnect", () => process.exit());
await worker.waitUntilReady();
process.send("ready");
