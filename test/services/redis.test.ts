import assert from "node:assert/strict";
import { Cluster, Redis } from "ioredis";
import { createCluster, createSentinel, RESP_TYPES } from "redis";
import { guardDecision, guardEffect, intentKey, listUnknown } from "surefoot-runtime";
import { storeConformance } from "surefoot-runtime/conformance";
import { redisStore } from "surefoot-runtime/redis";
import { assertGoldenRecords } from "../runtime/support/golden.ts";
import { eventually, fixture, gate, mustNotRun, rejection, useFreshRuntime } from "../runtime/support/helpers.ts";
import { connect } from "./support/connect.mjs";
import { startRedis, startSentinel } from "./support/servers.ts";

const VARIANTS = {
  redis: [
    { RESP: 2 },
    { RESP: 3, commandOptions: { typeMapping: { [RESP_TYPES.BLOB_STRING]: Buffer, [RESP_TYPES.MAP]: Map } } },
  ],
  ioredis: [{ protocol: 2, stringNumbers: true }, { keyPrefix: "app[1]:" }],
};

for (const [kind, variants] of Object.entries(VARIANTS)) {
  describe(`the Redis store with ${kind}`, () => {
    const runtime = useFreshRuntime();
    const charge = (store, run) => guardEffect({ action: "charge", params: {}, scope: "job", store }, run);
    const opened = [];
    let server, admin;
    before(async () => (server = await startRedis()));
    beforeEach(async () => {
      opened.push(await connect.ioredis(server.address));
      admin = opened[0].client;
      await admin.flushall();
    });
    afterEach(() => Promise.all(opened.splice(0).map(({ close }) => close())));
    after(() => server?.stop());

    async function open(settings?, options?) {
      opened.push(await connect[kind]({ ...server.address, ...settings }, options));
      return opened.at(-1).store;
    }

    for (const { name, run } of storeConformance) it(name, async () => run(await open()));

    it("opens keys of format 1", async () => {
      await admin.mset(fixture("redis-store.v1.json"));
      await assertGoldenRecords(await open());
    });

    it("takes two commands for a first call and one for a repeat", async () => {
      // Any other store also asks for the settings, once a second.
      const store = await open({}, { acceptDataLoss: true });
      await guardEffect({ action: "loads the script", params: {}, scope: "job", store }, () => 1);
      // The server counts each time that it reads from a client, and so also this question.
      let asked = 0;
      const reads = async () => Number(/total_reads_processed:(\d+)/.exec(await admin.info("stats"))[1]) - ++asked;
      const before = await reads();
      await charge(store, () => 1);
      assert.equal((await reads()) - before, 2);
      await charge(store, mustNotRun);
      assert.equal((await reads()) - before, 3);
    });

    it("reads the time of a key of format 1 from its expiry", async () => {
      const { key, value, expiresAt, writtenAt } = fixture("redis-timed-by-expiry.v1.json");
      await admin.set(key, value, "PXAT", expiresAt);
      const [{ startedAt, lastSeenAt }] = await listUnknown({ store: await open() });
      assert.deepEqual([startedAt, lastSeenAt], [writtenAt, writtenAt]);
    });

    it("conforms on a server that refuses the commands of Redis 7", async () => {
      await admin.acl("SETUSER", "old", "on", ">local", "~*", "+@all", "-pexpiretime");
      await open({ username: "old", password: "local" });
      const { client } = opened.at(-1);
      const send = (command) => (kind === "redis" ? client.sendCommand(command) : client.call(...command));
      const store = redisStore({ sendCommand: (command) => send(command[0] === "set" ? [...command, "XX"] : command) });
      await Promise.all(storeConformance.map(({ run }) => run(store)));
    });

    it("works with other protocols and settings of the client, and takes its prefix as text", async () => {
      for (const [index, settings] of variants.entries()) {
        const [store, neighbour] = [
          await open(settings, { prefix: `${index}*\\:` }),
          await open(settings, { prefix: `${index}x\\:` }),
        ];
        for (const each of [store, neighbour]) await assert.rejects(charge(each, mustNotRun), /must not run/);
        assert.equal((await listUnknown({ store })).length, 1);
        await assert.rejects(charge(store, mustNotRun), { name: "OutcomeUnknownError" });
      }
      assert.deepEqual(runtime.warnings, []);
    });

    const refusal = (finding) => ({
      name: "StoreError",
      message: new RegExp(`${finding}.*acceptDataLoss: true.*\\.$`),
    });
    async function withSetting(name, value, run) {
      const [, before] = await admin.config("GET", name);
      await admin.config("SET", name, value);
      return run().finally(() => admin.config("SET", name, before));
    }

    it("refuses every first call while a setting can lose a record, and none once it is mended", async () => {
      const store = await open();
      for (const [name, value] of Object.entries({
        appendfsync: "everysec",
        "no-appendfsync-on-rewrite": "yes",
        "maxmemory-policy": "volatile-lru",
      })) {
        await withSetting(name, value, async () => {
          const lock = guardDecision({ action: "act", inputs: [], lock: "l", store }, mustNotRun);
          const calls = [lock, charge(store, mustNotRun), charge(store, mustNotRun)];
          await Promise.all(calls.map((call) => assert.rejects(call, refusal(`has ${name} ${value}.*Set ${name}`))));
        });
      }
      assert.equal(await admin.dbsize(), 0);
      assert.equal(await charge(store, () => 1), 1);
    });

    it("refuses settings that it may not see, unless loss is accepted", async () => {
      await admin.acl("SETUSER", "app", "on", ">local", "~*", "+@all", "-config");
      const user = { username: "app", password: "local" };
      await assert.rejects(charge(await open(user), mustNotRun), refusal("does not show its settings"));
      assert.equal(await charge(await open(user, { acceptDataLoss: true }), () => 1), 1);
      assert.deepEqual(runtime.warnings, []);
    });

    it("notices a later change, and still records and lists the effect that has run", async () => {
      const store = await open();
      const other = () => guardEffect({ action: "other", params: {}, scope: crypto.randomUUID(), store }, () => false);
      const [started, refusing] = [gate(), gate()];
      const running = rejection(charge(store, () => (started.open(), refusing.opened.then(mustNotRun))));
      await started.opened;
      await withSetting("appendfsync", "no", async () => {
        await eventually(() => other().catch((error) => /appendfsync no/.test(error.message)));
        refusing.open();
        await running;
        assert.match((await listUnknown({ store }))[0].reason, /ended with AssertionError/);
      });
    });

    it("refuses a server that has come back with no log", async () => {
      const restarted = await startRedis();
      try {
        const store = await open(restarted.address);
        await charge(store, () => 1);
        await restarted.crash();
        restarted.args.push("--appendonly", "no");
        await restarted.start();
        await assert.rejects(charge(store, mustNotRun), refusal("has appendonly no"));
      } finally {
        await restarted.stop();
      }
    });

    it("works behind Sentinel only if loss is accepted", async () => {
      const sentinel = await startSentinel(server.address);
      const client =
        kind === "redis"
          ? await createSentinel({ name: "main", sentinelRootNodes: [sentinel.address] }).connect()
          : new Redis({ name: "main", sentinels: [sentinel.address] });
      try {
        assert.throws(() => redisStore(client), refusal("Sentinel"));
        const store = redisStore(client, { acceptDataLoss: true });
        assert.deepEqual([await charge(store, () => 1), await charge(store, mustNotRun)], [1, 1]);
        assert.deepEqual(await listUnknown({ store }), []);
      } finally {
        await (kind === "redis" ? client.destroy() : client.disconnect());
        await sentinel.stop();
      }
    });

    it("runs nothing when Redis is full, or holds something else under the key", async () => {
      const store = await open();
      await admin.config("SET", "maxmemory", "1");
      const error = await rejection(charge(store, mustNotRun));
      await admin.config("SET", "maxmemory", "0");
      assert.match(String(error), /StoreError.*OOM/);
      for (const value of ["", "123", "2 later format"]) {
        await admin.set(`surefoot:effect:${intentKey("charge", {}, { scope: "job" })}`, value);
        await assert.rejects(charge(store, mustNotRun), /StoreError.*is damaged/);
      }
    });

    it("refuses a cluster", () => {
      const cluster =
        kind === "redis"
          ? createCluster({ rootNodes: [{ socket: server.address }] })
          : new Cluster([server.address], { lazyConnect: true });
      assert.throws(() => redisStore(cluster), /needs a client of one server/);
    });
  });
}
