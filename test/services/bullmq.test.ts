import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { Queue } from "bullmq";
import { listUnknown, settleUnknown } from "surefoot-runtime";
import { eventually, gate, never } from "../runtime/support/helpers.ts";
import { connect } from "./support/connect.mjs";
import { startPostgres, startRedis } from "./support/servers.ts";

describe("BullMQ workers on Redis, guarded by the PostgreSQL store", () => {
  const retried = { attempts: 3 };
  let redis, postgres, bank, queue, workers, transfers, receive;

  before(async () => {
    [redis, postgres] = [await startRedis(), await startPostgres()];
    bank = createServer(async (request, response) => {
      if (request.method === "GET") {
        return response.end(JSON.stringify(transfers.filter(({ reference }) => request.url.endsWith(reference))));
      }
      const transfer = await json(request);
      const status = await receive(transfer, () => (transfer.number = transfers.push(transfer)));
      response.writeHead(status).end(JSON.stringify(transfer));
    });
    await once(bank.listen(0, "127.0.0.1"), "listening");
  });
  after(() => Promise.all([redis?.stop(), postgres?.stop(), bank?.close().closeAllConnections()]));

  beforeEach(() => {
    [workers, transfers, receive] = [[], [], (_, book) => (book(), 201)];
    queue = new Queue(`payouts-${crypto.randomUUID()}`, { connection: redis.address });
  });
  afterEach(async () => {
    await Promise.all(workers.map(({ child, exited }) => (child.kill("SIGKILL"), exited)));
    await queue.close();
  });

  async function startWorkers(count, { sharesStore = true } = {}) {
    const url = `http://127.0.0.1:${bank.address().port}`;
    const settings = {
      redis: redis.address,
      postgres: postgres.address,
      bank: url,
      queue: queue.name,
      leaseMs: 2000,
      sharesStore,
    };
    workers = Array.from({ length: count }, () => {
      const script = path.join(import.meta.dirname, "support", "payout-worker.mjs");
      const child = fork(script, [JSON.stringify(settings)], { execArgv: [], silent: !sharesStore });
      const errors = [];
      child.on("message", ({ error }) => error && errors.push(error));
      return { child, errors, exited: once(child, "exit") };
    });
    const firstWords = workers.map(({ child, exited }) => Promise.race([once(child, "message"), exited]));
    for (const [word] of await Promise.all(firstWords)) assert.equal(word, "ready");
  }

  const workerOf = ({ by }) => workers.find(({ child }) => child.pid === by);
  const addPayout = () => queue.add("payout", { to: "seller", cents: 500 }, retried);

  /** The bank treats the next request in this way, and later ones normally. */
  function onNextTransfer(handle) {
    const normal = receive;
    receive = (...args) => ((receive = normal), handle(...args));
  }

  async function ended({ id }, state) {
    await eventually(async () => ["completed", "failed"].includes(await queue.getJobState(id)));
    const job = await queue.getJob(id);
    assert.equal(await job.getState(), state, job.failedReason);
    return job;
  }

  const killAfterBooking = (transfer, book) => (book(), workerOf(transfer).child.kill("SIGKILL"), never());

  it("pay each of many equal jobs once, though every reply is lost", async () => {
    await startWorkers(3);
    receive = (_, book) => (book(), 504);
    const jobs = await Promise.all(Array.from({ length: 30 }, addPayout));
    const done = await Promise.all(jobs.map((job) => ended(job, "completed")));
    assert.ok(done.every(({ attemptsMade }) => attemptsMade > 1));
    assert.equal(transfers.length, 30);
    assert.equal(new Set(done.map(({ returnvalue }) => returnvalue.number)).size, 30);
    assert.ok(new Set(transfers.map(({ by }) => by)).size > 1);
  });

  it("finish the job of a worker that was killed after it paid, and do not pay again", async () => {
    await startWorkers(2);
    onNextTransfer(killAfterBooking);
    const job = await ended(await addPayout(), "completed");
    assert.deepEqual([job.returnvalue], transfers);
  });

  it("pay twice in that case if they do not share a store", async () => {
    await startWorkers(2, { sharesStore: false });
    onNextTransfer(killAfterBooking);
    await ended(await addPayout(), "completed");
    assert.equal(transfers.length, 2);
  });

  it("take over from a stalled worker, which changes nothing when it wakes", async () => {
    await startWorkers(2);
    const reply = gate();
    onNextTransfer((transfer, book) => (book(), workerOf(transfer).child.kill("SIGSTOP"), reply.opened));
    const job = await ended(await addPayout(), "completed");
    const sleeper = workerOf(transfers[0]);
    reply.open(201);
    sleeper.child.kill("SIGCONT");
    await eventually(() => sleeper.errors.some((message) => /^Missing lock/.test(message)));
    assert.deepEqual([(await ended(job, "completed")).returnvalue], transfers);
  });

  it("leave a payout that may be on its way to a person, and make it once that is settled", async () => {
    await startWorkers(2);
    onNextTransfer((transfer) => (workerOf(transfer).child.kill("SIGKILL"), never()));
    const job = await ended(await addPayout(), "failed");
    assert.match(job.stacktrace.at(-1), /OutcomeUnknownError/);
    assert.equal(transfers.length, 0);

    const { store, close } = await connect.pg(postgres.address);
    try {
      const open = (await listUnknown({ store })).filter(
        ({ scope }) => scope === `${queue.name}:${job.id}:${job.timestamp}`,
      );
      assert.equal(open.length, 1);
      await settleUnknown(open[0], { applied: false }, { store });
    } finally {
      await close();
    }
    await job.retry();
    assert.deepEqual([(await ended(job, "completed")).returnvalue], transfers);
  });
});
