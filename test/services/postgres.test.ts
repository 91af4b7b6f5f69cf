import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { guardDecision, guardEffect, listUnknown, settleUnknown } from "surefoot-runtime";
import { storeConformance } from "surefoot-runtime/conformance";
import { postgresStore } from "surefoot-runtime/postgres";
import { assertGoldenRecords } from "../runtime/support/golden.ts";
import { eventually, fixturePath, mustNotRun, useFreshRuntime } from "../runtime/support/helpers.ts";
import { connect } from "./support/connect.mjs";
import { startPostgres } from "./support/servers.ts";

describe("the PostgreSQL store", () => {
  const runtime = useFreshRuntime();
  const write = (ttlMs = null) => ({ revision: crypto.randomUUID(), data: "{}", ttlMs });
  const charge = (store, run) => guardEffect({ action: "charge", params: {}, scope: "job", store }, run);
  const locked = (store, run, options?) =>
    guardDecision({ action: "act", inputs: [], lock: "l", store, ...options }, run);
  const opened = [];
  let server;
  before(async () => (server = await startPostgres()));
  afterEach(() => Promise.all(opened.splice(0).map(({ close }) => close())));
  after(() => server?.stop());

  async function open(settings?, options = { table: crypto.randomUUID() }) {
    opened.push(await connect.pg({ ...server.address, max: 12, ...settings }, options));
    return opened.at(-1);
  }

  for (const isolation of ["read\\ committed", "serializable"]) {
    describe(`with isolation ${isolation.replace("\\", "")}`, () => {
      const settings = { options: `-c default_transaction_isolation=${isolation}` };
      for (const { name, run } of storeConformance) it(name, async () => run((await open(settings)).store));
    });
  }

  it("opens a table of format 1", async () => {
    const { client, store } = await open({}, {});
    await client.query(readFileSync(fixturePath("postgres-store.v1.sql"), "utf8"));
    await assertGoldenRecords(store);
  });

  it("takes two queries for a first call and one for a repeat, which writes nothing", async () => {
    const { client } = await open();
    let queries = 0;
    const store = postgresStore({ query: (...args) => (queries++, client.query(...args)) }, { table: "counted" });
    await store.get("makes the table");
    queries = 0;
    await charge(store, () => 1);
    assert.equal(queries, 2);
    const versions = async () => (await client.query("SELECT xmin, xmax FROM counted")).rows;
    const before = await versions();
    await charge(store, mustNotRun);
    assert.deepEqual([queries, await versions()], [3, before]);
  });

  it("treats the names of its table and schema as text", async () => {
    const [table, schema] = ['a"; DROP TABLE kept; --', "b.$1 'c'"];
    const { client, store } = await open({}, { table, schema });
    await client.query(`CREATE TABLE kept (); CREATE SCHEMA "${schema}"`);
    await charge(store, () => 1);
    const { rows } = await client.query("SELECT schemaname FROM pg_tables WHERE tablename IN ($1, 'kept') ORDER BY 1", [
      table,
    ]);
    assert.deepEqual(rows, [{ schemaname: schema }, { schemaname: "public" }]);
  });

  it("keeps its table from the roles of a web API, which get every new table by default", async () => {
    const { client, store } = await open({}, { schema: "served" });
    await client.query(`CREATE ROLE anon; CREATE ROLE authenticated; CREATE ROLE service_role; CREATE SCHEMA served;
      ALTER DEFAULT PRIVILEGES IN SCHEMA served GRANT ALL ON TABLES TO anon, authenticated, service_role`);
    await charge(store, () => 1);
    const { rows } = await client.query(`SELECT role FROM unnest(ARRAY['anon', 'authenticated', 'service_role']) AS role
      WHERE has_table_privilege(role, 'served.surefoot_records', 'SELECT, INSERT, UPDATE, DELETE')`);
    assert.deepEqual(rows, [{ role: "service_role" }]);
  });

  it("makes a missing schema, also in a race", async () => {
    const stores = await Promise.all([1, 2, 3, 4].map(() => open({}, { schema: "missing" })));
    assert.deepEqual(await Promise.all(stores.map(({ store }) => store.get("key"))), [null, null, null, null]);
    const { rows } = await stores[0].client.query("SELECT tablename FROM pg_tables WHERE schemaname = 'missing'");
    assert.deepEqual(rows, [{ tablename: "surefoot_records" }]);
  });

  it("clears away expired rows as it writes, and lists more than a page", async () => {
    const { client, store } = await open({}, { table: "swept" });
    await Promise.all(
      Array.from({ length: 1004 }, (_, index) => store.swap(`k${index}`, null, write(index < 4 ? 1 : null))),
    );
    await sleep(5);
    await charge(store, () => 1);
    assert.equal((await client.query("SELECT FROM swept")).rowCount, 1001);
    const keys = new Set();
    for await (const { key } of store.listLasting()) keys.add(key);
    assert.equal(keys.size, 1000);
  });

  it("says why it cannot make its table", async () => {
    await (await open()).client.query("CREATE ROLE guest LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC");
    await assert.rejects(charge((await open({ user: "guest" })).store, mustNotRun), /StoreError.*permission denied/);
  });

  describe("on a server that can lose a write", () => {
    const refusal = (finding) => ({
      name: "StoreError",
      message: new RegExp(`${finding}.*acceptDataLoss: true.*\\.$`),
    });

    it("refuses a connection with synchronous_commit off, unless that is accepted", async () => {
      const lossy = { options: "-c synchronous_commit=off" };
      const { client, store } = await open(lossy, { table: "lossy" });
      await assert.rejects(charge(store, mustNotRun), refusal("Set synchronous_commit = on"));
      await assert.rejects(locked(store, mustNotRun), refusal("synchronous_commit off"));
      assert.equal((await client.query("SELECT FROM lossy")).rowCount, 0);
      assert.equal(await charge((await open(lossy, { table: "lossy", acceptDataLoss: true })).store, () => 1), 1);
      assert.deepEqual(runtime.warnings, []);
    });

    it("still records the effect that has run, and lists, but claims nothing more until it is mended", async () => {
      const { client, store } = await open({ max: 1 }, { table: "changing" });
      const commits = (mode) => client.query(`SET synchronous_commit = ${mode}`);
      await assert.rejects(
        charge(store, () => commits("off").then(mustNotRun)),
        /must not run/,
      );
      const [effect] = await listUnknown({ store });
      await settleUnknown(effect, { applied: false }, { store });
      const { revision } = await store.get(`effect:${effect.key}`);
      await assert.rejects(store.swap(`effect:${effect.key}`, revision, { ...write(), isClaim: true }), refusal("off"));
      await commits("local");
      assert.equal(await charge(store, () => commits("off").then(() => "ran")), "ran");
      await commits("on");
      assert.equal(await charge(store, mustNotRun), "ran");
    });

    it("refuses an unlogged table, and fsync off", async () => {
      const { client, store } = await open({}, { table: "Fast" });
      await store.get("makes the table");
      await client.query('ALTER TABLE "Fast" SET UNLOGGED');
      await assert.rejects(charge(store, mustNotRun), refusal("SET LOGGED"));
      await client.query('ALTER TABLE "Fast" SET LOGGED');
      const fsync = async (mode) => {
        await client.query(`ALTER SYSTEM SET fsync = ${mode}`);
        await client.query("SELECT pg_reload_conf()");
        await eventually(async () => (await client.query("SHOW fsync")).rows[0].fsync === mode);
      };
      await fsync("off");
      try {
        await assert.rejects(charge(store, mustNotRun), refusal("Set fsync = on"));
      } finally {
        await fsync("on");
      }
      assert.equal(await charge(store, () => 1), 1);
    });
  });

  describe("when the program holds every connection of its pool", () => {
    async function whileHeld(pool, run) {
      const held = await pool.connect();
      return run().finally(() => held.release());
    }

    it("keeps renewing a lock", async () => {
      const { client, store } = await open({ max: 1 }, { table: "renewed" });
      const { client: other } = await open();
      const revision = async () => (await other.query("SELECT revision FROM renewed")).rows[0].revision;
      const act = async ({ signal }) => {
        const first = await revision();
        await eventually(async () => (await revision()) !== first);
        return signal.aborted;
      };
      assert.equal(await locked(store, (now) => whileHeld(client, () => act(now)), { leaseMs: 3000 }), false);
    });

    it("connects as the pool does, and closes what it opened", async () => {
      const { client: admin } = await open();
      await admin.query("CREATE SCHEMA tenant");
      const passwords = [];
      const { client, store } = await open({ max: 1, password: "local", application_name: "spare" }, { table: "own" });
      client.on("connect", (connection) => {
        passwords.push(connection.password);
        void connection.query("SET search_path = tenant");
      });
      assert.equal(await whileHeld(client, () => charge(store, () => 1)), 1);
      assert.equal((await admin.query("SELECT FROM tenant.own")).rowCount, 1);
      assert.ok(passwords.length > 1 && passwords.every((password) => password === "local"));
      await opened.pop().close();
      const connections = "SELECT FROM pg_stat_activity WHERE application_name = 'spare'";
      await eventually(async () => (await admin.query(connections)).rowCount === 0);
    });

    it("waits for the pool when the server allows no more connections", async () => {
      const { client: admin } = await open();
      await admin.query("CREATE ROLE single LOGIN CONNECTION LIMIT 1; CREATE SCHEMA AUTHORIZATION single");
      const { client, store } = await open({ max: 1, user: "single" });
      const [, value] = await Promise.all([
        client.query("SELECT pg_sleep(0.5)"),
        sleep(200).then(() => charge(store, () => 1)),
      ]);
      assert.equal(value, 1);
    });
  });
});
