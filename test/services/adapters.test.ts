import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { Queue } from "bullmq";
import { listUnknown, settleUnknown } from "surefoot-runtime";
import { eventually, gate } from "../runtime/support/helpers.ts";
import { connect } from "./support/connect.mjs";
import { makeFolder, startPostgres, startRedis } from "./support/servers.ts";

async function startShop(settings) {
  const child = fork(path.join(import.meta.dirname, "support", "shop.mjs"), [JSON.stringify(settings)], { execArgv: [] });
  const [exited, waiting] = [once(child, "exit"), []];
  assert.deepEqual((await Promise.race([once(child, "message"), exited]))[0], "ready");
  child.on("message", ({ id, value }) => waiting[id](value));
  const call = (command, argument) => new Promise((resolve) => child.send({ id: waiting.push(resolve) - 1, command, argument }));
  return { child, exited, call };
}

for (const [client, start] of Object.entries({ files: makeFolder, pg: startPostgres, redis: startRedis })) {
  describe(`tools and jobs in processes that share a store through ${client}`, () => {
    let backend, redis, provider, operator, shops, queue, acts, held, requests;

    before(async () => {
      [backend, redis] = await Promise.all([start(), startRedis({ durable: false })]);
      provider = createServer(async (request, response) => {
        const act = await json(request);
        const first = (act.key && acts.find(({ key }) => key === act.key)) || (acts.push(act), act);
        await held?.opened;
        response.end(JSON.stringify({ paidTo: first.user }));
      });
      await once(provider.listen(0, "127.0.0.1"), "listening");
      operator = await connect[client](backend.address);
      const settings = { client, address: backend.address, redis: redis.address, provider: `http://127.0.0.1:${provider.address().port}` };
      shops = await Promise.all([1, 2, 3].map(() => startShop(settings)));
    });
    after(async () => {
      await Promise.all((shops ?? []).map(({ child, exited }) => (child.kill("SIGKILL"), exited)));
      await operator?.close();
      await Promise.all([backend?.stop(), redis?.stop(), provider?.close().closeAllConnections()]);
    });
    beforeEach(() => {
      acts = [];
      queue = new Queue(`refunds-${crypto.randomUUID()}`, { connection: redis.address });
      requests = ["agent", "mcp", "job"].flatMap((way) => [true, false].map((keyed) => ({ way, keyed, user: crypto.randomUUID() })));
    });
    afterEach(() => queue.close());

    /** A job is added the first time, and tried again if it has failed. */
    async function send(shop, request) {
      if (request.way !== "job") return shop.call(request.way, request);
      const known = await queue.getJob(request.user);
      if (await known?.isFailed()) await known.retry();
      if (!known) await queue.add("refund", request, { jobId: request.user });
      await eventually(async () => ["completed", "failed"].includes(await queue.getJobState(request.user)));
      const { returnvalue, failedReason } = await queue.getJob(request.user);
      return returnvalue ?? { outcome: /may already have happened/.test(failedReason) ? "unknown" : failedReason };
    }
    const sendAll = (shop) => Promise.all(requests.map((request) => send(shop, request)));
    const own = ({ user }) => ({ paidTo: user });
    const unknownRecords = () => listUnknown({ store: operator.store });

    async function assertAllDoneOnce(shop) {
      assert.deepEqual(await sendAll(shop), requests.map(own));
      const expected = requests.flatMap(({ user }) => [`pay ${user}`, `notify ${user}`]);
      assert.deepEqual(acts.map(({ what, user }) => `${what} ${user}`).sort(), expected.sort());
      assert.deepEqual(await unknownRecords(), []);
    }

    /** Signals the victim when the provider has made every payment and replied to none. Another takes its work up. */
    async function interrupt(victim, signal, other) {
      held = gate();
      await victim.call("work", queue.name);
      const first = Promise.all(requests.map((request) => (request.way === "job" ? queue.add("refund", request, { jobId: request.user }) : send(victim, request))));
      await eventually(() => acts.length === requests.length);
      victim.child.kill(signal);
      held.open();
      await other.call("work", queue.name);
      const answers = await sendAll(other);
      assert.deepEqual(answers.map(({ paidTo, outcome }) => paidTo ?? outcome), requests.map(({ keyed, user }) => (keyed ? user : "unknown")));
      return { first };
    }

    it("race: each user's refund is made once, and each caller gets its own", async () => {
      await Promise.all(shops.map((shop) => shop.call("work", queue.name)));
      const all = await Promise.all([...shops, ...shops].map(sendAll));
      for (const answers of all) assert.deepEqual(answers, requests.map(own));
      await assertAllDoneOnce(shops[0]);
    });

    it("are paused: another finishes what has a key, and the sleeper the rest when it wakes", async () => {
      const { first } = await interrupt(shops[0], "SIGSTOP", shops[1]);
      shops[0].child.kill("SIGCONT");
      assert.deepEqual((await first).slice(0, 4), requests.slice(0, 4).map(own));
      await eventually(() => acts.length >= 2 * requests.length);
      await assertAllDoneOnce(shops[2]);
    });

    it("are killed: another finishes what has a key, and the rest once a person has settled it", async () => {
      await interrupt(shops[0], "SIGKILL", shops[1]);
      const records = await unknownRecords();
      const unkeyed = requests.filter(({ keyed }) => !keyed);
      assert.equal(records.length, unkeyed.length);
      for (const effect of records) {
        // An MCP caller's credential is stored only as a hash.
        const request = unkeyed.find(({ user }) => effect.scope.includes(user)) ?? unkeyed.find(({ way }) => way === "mcp");
        await settleUnknown(effect, { applied: true, value: own(request) }, { store: operator.store });
      }
      await assertAllDoneOnce(shops[2]);
    });
  });
}
