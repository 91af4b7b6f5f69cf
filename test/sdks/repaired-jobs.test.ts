// Workers on real BullMQ, Redis and the Resend client, run before and after their fixes.
import assert from "node:assert/strict";
import { assertLeft, stages } from "../repaired/stages.ts";
import { startRedis } from "../services/support/servers.ts";

const RULE = "require-idempotency-key";

// Each run has its own prefix, so that ids count from 1.
const QUEUES = {
  "queues.ts": `export const options = {
  connection: { host: "127.0.0.1", port: Number(process.env.REDIS_PORT) },
  prefix: \`run\${process.pid}\`,
};\n`,
};

const mailer = (text) => `import { Worker } from "bullmq";
import { Resend } from "resend";
import { options } from "./queues.ts";

const resend = new Resend("re_test");

export const worker = new Worker("mail", async (job) => {
  const { error } = await resend.emails.send({ from: "app@example.test", to: job.data.to, subject: "Hi", text: ${text} });
  if (error) throw new Error(error.message);
}, options);\n`;

const DRIVER = `import { Queue } from "bullmq";
  import { configure, memoryStore } from "surefoot-runtime";
  import { options } from "../queues.ts";
  configure({ store: memoryStore() });
  const ended = (worker) => new Promise((done) => {
    worker.once("completed", (_job, value) => done(value ?? "completed"));
    worker.on("failed", (job, error) => job.attemptsMade >= (job.opts.attempts || 1) && done(error.name));
  });\n`;

/** Resend's server, which sends once for each key. `faults` are what the first requests meet. */
const RESEND = `${DRIVER}import { worker } from "../worker.ts";
  const [sent, faults] = [new Map(), []];
  globalThis.fetch = async (_url, { headers, body }) => {
    const [fault, key] = [faults.shift(), new Headers(headers).get("idempotency-key") ?? Symbol()];
    if (fault === "unreachable") throw new TypeError("fetch failed", { cause: { code: "ECONNREFUSED" } });
    if ((sent.get(key) ?? body) !== body) return Response.json({ statusCode: 409, message: "Other body" }, { status: 409 });
    sent.set(key, body);
    if (fault === "lost") throw new TypeError("fetch failed", { cause: { code: "ECONNRESET" } });
    return Response.json({ id: "mail" });
  };
  const queue = new Queue("mail", options);
  async function mailsOf(fault, jobOptions = {}) {
    const [before, end] = [sent.size, ended(worker)];
    faults.push(fault);
    await queue.add("mail", { to: "ann@example.test" }, { attempts: 3, ...jobOptions });
    await end;
    return sent.size - before;
  }
  const reused = { jobId: "unread-ann", removeOnComplete: true };
  report({
    unreachable: await mailsOf("unreachable"),
    lost: await mailsOf("lost"),
    reusedId: [await mailsOf(null, reused), await mailsOf(null, reused), await mailsOf(null, reused)],
  });`;

describe("a worker, before and after its fix", () => {
  let redis, env;
  before(async () => (env = { REDIS_PORT: String((redis = await startRedis({ durable: false })).address.port) }));
  after(() => redis.stop());

  const FAULTY = { unreachable: 1, lost: 2, reusedId: [1, 1, 1] };
  const CURED = { ...FAULTY, lost: 1 };

  it("mails once after a safe fix, also for a later job with the same id", async () => {
    const { written, safe } = await stages({ "worker.ts": mailer(`"Welcome"`), ...QUEUES }, RESEND, { env });
    assert.deepEqual([written.result, safe.result, safe.reported], [FAULTY, CURED, []]);
  });

  it("is guarded only as an unsafe fix where the mail holds the time, and still mails after a refused connection", async () => {
    const files = { "worker.ts": mailer("`Seen at ${new Date().toISOString()}`"), ...QUEUES };
    const { written, safe, unsafe } = await stages(files, RESEND, { env });
    assert.deepEqual([written.result, unsafe.result], [FAULTY, CURED]);
    assertLeft(safe, RULE);
    assert.match(unsafe.said, /Before you run the fixed code: - .*configure\(\{ store: /);
  });

  it("places the orders of two tenants whose jobs have one id", async () => {
    const all = await stages(
      {
        "worker.ts": `import { Worker } from "bullmq";
import pRetry from "p-retry";
import { options } from "./queues.ts";

export const startTenant = (tenant: { id: string; token: string }) =>
  new Worker(\`orders-\${tenant.id}\`, async (job) => {
    const res = await pRetry(() =>
      fetch("https://shop.test/orders", { method: "POST", headers: { authorization: tenant.token }, body: job.data.sku }));
    if (!res.ok) throw new Error("Not placed");
    return await res.json();
  }, options);\n`,
        ...QUEUES,
      },
      `${DRIVER}import { startTenant } from "../worker.ts";
      globalThis.fetch = async (_url, { headers }) => Response.json(headers.authorization);
      const got = [];
      for (const id of ["ann", "bob"]) {
        const end = ended(startTenant({ id, token: id }));
        await new Queue(\`orders-\${id}\`, options).add("order", { sku: "A1" });
        got.push(await end);
      }
      report(got);`,
      { env },
    );
    for (const stage of Object.values(all)) assert.deepEqual(stage.result, ["ann", "bob"]);
    assertLeft(all.safe, "no-unsafe-retry");
    assert.doesNotMatch(all.unsafe.text, /guardEffect/);
  });

  it("starts a new child when the one that it waited for has failed", async () => {
    const all = await stages(
      {
        "worker.ts": `import { Queue, Worker } from "bullmq";
import { options } from "./queues.ts";

const children = new Queue("child", options);
export const parent = new Worker("parent", async (job) => {
  const { fileName } = job.data;
  const child = await children.add("classify", { fileName }, { jobId: \`classify-\${fileName}-\${Date.now()}\` });
  for (;;) {
    const state = await child.getState();
    if (state === "completed") return "classified";
    if (state === "failed") throw new Error("The child failed");
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}, options);\n`,
        ...QUEUES,
      },
      `import { Worker } from "bullmq";
      ${DRIVER}import { parent } from "../worker.ts";
      let runs = 0;
      new Worker("child", async () => { if (++runs === 1) throw new Error("Busy"); }, options);
      const end = ended(parent);
      await new Queue("parent", options).add("image", { fileName: "a" }, { attempts: 3 });
      report(await end);`,
      { env },
    );
    for (const stage of Object.values(all)) assert.equal(stage.result, "classified");
    assertLeft(all.unsafe, "no-random-idempotency-key");
  });
});
