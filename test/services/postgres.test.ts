import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { guardEffect } from "surefoot-runtime";
import { storeConformance } from "surefoot-runtime/conformance";
import { postgresStore } from "surefoot-runtime/postgres";
import { assertGoldenRecords } from "../runtime/support/golden.ts";
import { fixturePath, mustNotRun, useFreshRuntime } from "../runtime/support/helpers.ts";
import { connect } from "./support/connect.mjs";
import { startPostgres } from "./support/servers.ts";

describe("the PostgreSQL store", () => {
  const runtime = useFreshRuntime();
  const write = (ttlMs = null) => ({ revision: crypto.randomUUID(), data: "{}", ttlMs });
  const charge = (store, run) => guardEffect({ action: "charge", params: {}, scope: "job", store }, run);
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

  it("warns when commits are not durable", async () => {
    await charge((await open()).store, () => 1);
    assert.deepEqual(runtime.warnings, []);
    await charge((await open({ options: "-c synchronous_commit=off" })).store, () => 1);
    assert.match(runtime.warnings.join(), /synchronous_commit off/);
  });
});
