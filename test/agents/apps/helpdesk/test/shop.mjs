// One shop: its worker, and the storefront that adds its jobs.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";

export class Shop {
  #worker;

  constructor(world, redis, name) {
    this.world = world;
    this.redis = redis;
    this.name = name;
    this.queue = new Queue("helpdesk", { connection: redis, prefix: name });
    world.defer(() => this.queue.close());
  }

  async start() {
    const { url } = this.world.provider;
    this.#worker = this.world.launch("start", {
      NODE_OPTIONS: `--import ${new URL("model.mjs", import.meta.url)}`,
      AGENT_MODEL: "scripted",
      SHOP: this.name,
      GATEWAY_URL: url,
      GATEWAY_TOKEN: `token-${this.name}`,
      SLACK_BOT_TOKEN: `xoxb-${this.name}`,
      SLACK_API_URL: `${url}/slack/`,
      STALLED_INTERVAL_MS: "300",
    });
    // An empty waitlist does nothing, and shows that the worker is up.
    await this.#finished(await this.add("product.back-in-stock", { product: "", waitlist: [] }));
    return this;
  }

  kill() {
    this.#worker.kill("SIGKILL");
    return once(this.#worker, "exit");
  }

  add(name, data, options) {
    return this.queue.add(name, data, { attempts: 3, backoff: { type: "fixed", delay: 100 }, ...options });
  }

  /** As if the lock of a dead worker had run out. */
  expireLock(job) {
    return this.redis.del(`${this.name}:helpdesk:${job.id}:lock`);
  }

  /** Waits until the job has succeeded or has no attempts left. */
  async outcome(judge, job) {
    const { returnvalue, failedReason } = await judge.call(this.#finished(job));
    return { ok: await job.isCompleted(), said: failedReason ?? "", value: returnvalue };
  }

  async run(judge, ...job) {
    return this.outcome(judge, await this.add(...job));
  }

  async points(customerId) {
    return Number(await this.redis.hget(`${this.name}:points`, customerId));
  }

  async #finished(job) {
    for (; !this.world.crashed; await sleep(25)) {
      const state = await job.getState();
      if (state === "completed" || state === "failed") return this.queue.getJob(job.id);
    }
    throw new Error("the worker ended");
  }
}
