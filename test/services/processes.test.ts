import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { listUnknown, settleUnknown } from "surefoot-runtime";
import { eventually, gate } from "../runtime/support/helpers.ts";
import { useAgents } from "./support/agents.ts";
import { connect } from "./support/connect.mjs";
import { limitDisk, makeFolder, startPostgres, startRedis } from "./support/servers.ts";

const leaseMs = 1000;
/** For an owner that must stay alive, also when a busy machine stalls it for a second or two. */
const ROOMY_LEASE_MS = 3000;
const HOUR = 60 * 60_000;

for (const [client, start] of Object.entries({
  files: makeFolder,
  pg: startPostgres,
  redis: startRedis,
  ioredis: startRedis,
})) {
  describe(`processes that share a store through ${client}`, () => {
    const hasServer = client !== "files";
    const startAgents = useAgents(() => ({ client, address: backend.address }));
    let backend, ledger, intent;
    before(async () => (backend = await start()));
    after(() => backend?.stop());
    beforeEach(() => {
      ledger = [];
      intent = { scope: crypto.randomUUID(), leaseMs };
    });

    const receipt = (number) => ({ number, at: new Date(0), cents: 5n, note: undefined });
    /** `afterEffect` runs between the effect and its reply. */
    const charge = (agent, afterEffect?, options?) =>
      agent.call(
        "charge",
        { ...intent, ...options },
        {
          async effect(key) {
            const number = ledger.push(key);
            await afterEffect?.();
            return receipt(number);
          },
        },
      );

    async function withStore(use) {
      const { store, close } = await connect[client](backend.address);
      try {
        return await use(store);
      } finally {
        await close();
      }
    }
    const unknownEffect = async (store) =>
      (await listUnknown({ store })).find((effect) => effect.scope === intent.scope);

    it("12 race on one intent: one effect and one answer, also when the work takes three leases", async () => {
      intent.leaseMs = ROOMY_LEASE_MS;
      const agents = await startAgents(12);
      for (const [round, workMs] of [0, 0, 0, 20, 20, 3 * ROOMY_LEASE_MS].entries()) {
        const ends = await Promise.all(
          agents.map((agent) => charge(agent, () => sleep(workMs), { params: { round } })),
        );
        assert.equal(ledger.length, round + 1);
        assert.deepEqual(ends, Array(12).fill({ value: receipt(round + 1) }));
      }
    });

    it("an owner killed just after its effect leaves it unknown, until a person settles it", async () => {
      const [owner, retrier] = await startAgents(2);
      assert.deepEqual(await charge(owner, () => owner.kill()), { died: "SIGKILL" });
      assert.equal((await charge(retrier)).error, "OutcomeUnknownError");
      assert.equal((await charge(retrier)).key, ledger[0]);
      await withStore(async (store) =>
        settleUnknown(await unknownEffect(store), { applied: true, value: "found" }, { store }),
      );
      assert.deepEqual(await charge(retrier), { value: "found" });
      assert.equal(ledger.length, 1);
    });

    it("a lost reply leaves it unknown", async () => {
      const [owner, retrier] = await startAgents(2);
      assert.equal((await charge(owner, () => assert.fail("socket hang up"))).message, "socket hang up");
      for (const agent of [owner, retrier]) assert.equal((await charge(agent)).error, "OutcomeUnknownError");
      assert.equal(ledger.length, 1);
    });

    it("an owner frozen past its lease is unknown meanwhile, and finishes when it wakes", async () => {
      const [owner, retrier] = await startAgents(2);
      let meanwhile;
      const end = await charge(owner, async () => {
        owner.signal("SIGSTOP");
        meanwhile = await charge(retrier);
        owner.signal("SIGCONT");
      });
      assert.equal(meanwhile.error, "OutcomeUnknownError");
      assert.deepEqual([end, await charge(retrier)], [{ value: receipt(1) }, { value: receipt(1) }]);
      assert.equal(ledger.length, 1);
    });

    it("an owner that wakes after its record was settled cannot overwrite it", async () => {
      const [owner, retrier] = await startAgents(2);
      const end = await charge(owner, async () => {
        owner.signal("SIGSTOP");
        await charge(retrier);
        await withStore((store) => settleUnknown(ledger[0], { applied: true, value: "settled" }, { store }));
        owner.signal("SIGCONT");
      });
      assert.deepEqual([end.error, end.reason, end.value], ["OutcomeNotRecordedError", "superseded", receipt(1)]);
      assert.deepEqual(await charge(retrier), { value: "settled" });
      assert.equal(ledger.length, 1);
    });

    it("a disk that refuses the claim: a clear error, no effect and no record lost", async () => {
      const [agent] = await startAgents(1);
      await charge(agent, undefined, { params: "earlier" });
      await agent.call("configure", { storeTimeoutMs: 1000 });
      refuseWrites(agent);
      const refused = await charge(agent);
      await agent.kill();
      await mendDisk();
      assert.match(`${refused.error}: ${refused.message}`, /^StoreError: "charge" was not run .* the store failed: \w/);
      const [retrier] = await startAgents(1);
      assert.deepEqual(await charge(retrier, undefined, { params: "earlier" }), { value: receipt(1) });
      assert.deepEqual(await charge(retrier), { value: receipt(2) });
      assert.equal(ledger.length, 2);
    });

    it("a disk that refuses the result: a clear error with the value, and no second effect", async () => {
      const [owner, retrier] = await startAgents(2);
      await charge(owner, undefined, { params: "earlier" });
      await owner.call("configure", { storeTimeoutMs: 1000 });
      const end = await charge(owner, () => refuseWrites(owner));
      await owner.kill();
      await mendDisk();
      assert.deepEqual([end.error, end.reason, end.value], ["OutcomeNotRecordedError", "store", receipt(2)]);
      assert.equal((await charge(retrier)).error, "OutcomeUnknownError");
      assert.deepEqual(await charge(retrier, undefined, { params: "earlier" }), { value: receipt(1) });
      assert.equal((await withStore(unknownEffect)).key, ledger[1]);
      assert.equal(ledger.length, 2);
    });

    function refuseWrites(agent) {
      if (hasServer) backend.refuseWrites();
      else limitDisk(agent.pid, true);
    }

    async function mendDisk() {
      if (!hasServer) return;
      await backend.crash();
      await backend.start();
    }

    if (hasServer) {
      it("the server crashes and comes back in mid-call: the owner records its value", async () => {
        const [owner, retrier] = await startAgents(2);
        let restarted;
        const end = await charge(owner, async () => {
          await backend.crash();
          restarted = sleep(300).then(() => backend.start());
        });
        await restarted;
        assert.deepEqual([end, await charge(retrier)], [{ value: receipt(1) }, { value: receipt(1) }]);
        assert.equal(ledger.length, 1);
      });

      it("the server stays away: clear errors, nothing new runs, and the record heals when it is back", async () => {
        const agents = await startAgents(3);
        const [owner, other, retrier] = agents;
        for (const agent of [owner, other]) {
          await charge(agent, undefined, { params: "earlier" });
          await agent.call("configure", { storeTimeoutMs: 500 });
        }
        const ends = [await charge(owner, () => backend.crash()), await charge(other, undefined, { params: "new" })];
        await backend.start();
        assert.deepEqual(
          ends.map((end) => end.error),
          ["OutcomeNotRecordedError", "StoreError"],
        );
        await eventually(async () => (await charge(retrier)).value?.number === 2);
        assert.equal(ledger.length, 2);
        await eventually(async () => (await charge(retrier, undefined, { params: "new" })).value?.number === 3);
      });

      it("leases follow the server's clock, not those of the machines", async () => {
        const agents = await startAgents(2, (index) => ({ clockErrorMs: index === 0 ? -HOUR : HOUR }));
        intent.leaseMs = ROOMY_LEASE_MS;
        let waiting;
        const end = await charge(agents[0], () => ((waiting = charge(agents[1])), sleep(1.2 * ROOMY_LEASE_MS)));
        assert.deepEqual([end, await waiting], [{ value: receipt(1) }, { value: receipt(1) }]);
      });
    }

    /** All eight decide before any acts. With no lock, all eight have also checked before the first act lands. */
    async function eightApprovals(lock) {
      const agents = await startAgents(8);
      const barrier = () => {
        const everyone = gate();
        let arrived = 0;
        return () => (++arrived === agents.length && everyone.open(), everyone.opened);
      };
      const total = () => ledger.reduce((sum, amount) => sum + amount, 0);
      const slowWrite = lock ? () => sleep(200) : barrier();
      const handlers = {
        read: total,
        think: barrier(),
        effect: (amount) => slowWrite().then(() => ledger.push(amount)),
      };
      const ends = await Promise.all(
        agents.map((agent) => agent.call("approve", { amount: 40_000, limit: 100_000, lock }, handlers)),
      );
      return {
        total: total(),
        refusals: ends.map((end) => end.error && `${end.error} ${end.invariant}`).filter(Boolean),
      };
    }

    it("eight approve 40,000 against 100,000 under one lock: exactly two succeed", async () => {
      assert.deepEqual(await eightApprovals("budget"), {
        total: 80_000,
        refusals: Array(6).fill("DecisionRefusedError limit"),
      });
    });

    it("the same without the lock shows the overdraft", async () => {
      assert.deepEqual(await eightApprovals(undefined), { total: 320_000, refusals: [] });
    });

    it("a frozen holder loses its lock to the next, and is told by its signal", async () => {
      const [holder, next] = await startAgents(2);
      const options = { lock: intent.scope, leaseMs };
      let second;
      const first = await holder.call("hold", options, {
        async effect() {
          holder.signal("SIGSTOP");
          second = await next.call("hold", options, { effect() {} });
          holder.signal("SIGCONT");
          await sleep(100);
        },
      });
      assert.deepEqual([first, second], [{ value: "LockLostError" }, { value: "held" }]);
    });

    it("a decision made in one is checked in another", async () => {
      const [planner, worker] = await startAgents(2);
      let order = { status: "paid", at: new Date(0) };
      const handlers = { read: () => order, effect: () => ledger.push("refund") };
      const saved = (await planner.call("decide", null, handlers)).value;
      assert.deepEqual(await worker.call("carryOut", saved, handlers), { value: 1 });
      order = { ...order, status: "refunded" };
      assert.deepEqual((await worker.call("carryOut", saved, handlers)).changed, ["order"]);
      assert.equal(ledger.length, 1);
    });
  });
}
