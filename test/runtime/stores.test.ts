import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { storeConformance } from "../../runtime/src/conformance.ts";
import { fileStore } from "../../runtime/src/file.ts";
import { guardEffect, listUnknown, memoryStore } from "../../runtime/src/index.ts";
import { postgresStore } from "../../runtime/src/postgres.ts";
import { redisStore } from "../../runtime/src/redis.ts";
import { KeyFiles } from "../../runtime/src/stores/file-layout.ts";
import { eventually, mustNotRun, rejection, useFreshRuntime, useTemporaryFolder, viewOf } from "./support/helpers.ts";

const write = (data, ttlMs = null) => ({ revision: crypto.randomUUID(), data, ttlMs });

describe("the memory store", () => {
  for (const { name, run } of storeConformance) it(name, () => run(memoryStore()));

  it("keeps a record in about the size of its value", async () => {
    setFlagsFromString("--expose-gc");
    const heap = () => (runInNewContext("gc")(), process.memoryUsage().heapUsed);
    const rows = () => Array.from({ length: 200 }, (_, id) => ({ id, name: `n${id}`, ok: true }));
    const [store, count, before] = [memoryStore(), 2000, heap()];
    for (let scope = 0; scope < count; scope++) await guardEffect({ action: "a", params: {}, scope, store }, rows);
    assert.ok((heap() - before) / count < 2 * JSON.stringify(rows()).length);
    assert.deepEqual(await listUnknown({ store }), []);
  });
});

describe("the conformance suite", () => {
  it("fails a store whose swap is not atomic", async () => {
    const store = memoryStore();
    const swap = async (key, expected, next) => {
      const current = await store.get(key);
      if ((current?.revision ?? null) !== expected) return current;
      await sleep(1);
      return store.swap(key, (await store.get(key))?.revision ?? null, next);
    };
    const { run } = storeConformance.find(({ name }) => name === "lets one of many rivals create");
    await assert.rejects(run(viewOf(store, { swap })), /only one/);
  });
});

describe("the server stores", () => {
  it("refuse what is not a client, before any call", () => {
    assert.throws(() => postgresStore("postgres://"), /must be a pg Pool, but it is a string/);
    assert.throws(() => postgresStore({ query: mustNotRun }, { table: "t".repeat(64) }), /at most 63 bytes/);
    assert.throws(() => redisStore(Promise.resolve()), /must be a client of redis or ioredis/);
    assert.throws(() => redisStore({ call: mustNotRun }, { acceptDataLoss: "no" }), /must be true or false/);
  });
});

describe("the file store", () => {
  const runtime = useFreshRuntime();
  const folder = useTemporaryFolder();
  const everything = () => readdirSync(folder.path, { recursive: true }).filter((name) => name.length > 2);
  const entryFiles = () =>
    everything()
      .filter((name) => name.endsWith(".json"))
      .map((name) => path.join(folder.path, name));
  const prefixOf = (key) => path.join(folder.path, KeyFiles.hash(key).slice(0, 2), KeyFiles.hash(key));

  /** A new store sweeps the shard of its first write. */
  async function sweepAround(key) {
    let count = 0;
    while (!KeyFiles.hash(`near ${count}`).startsWith(KeyFiles.hash(key).slice(0, 2))) count++;
    const [store, brief] = [fileStore(folder.path), write("{}")];
    await store.swap(`near ${count}`, null, brief);
    await store.swap(`near ${count}`, brief.revision, null);
  }

  for (const { name, run } of storeConformance) it(name, () => run(fileStore(path.join(folder.path, "new", "folder"))));

  it("loses no update while rivals create, replace and delete one key", async () => {
    const store = fileStore(folder.path);
    let carried = 0;
    const addTen = async () => {
      for (let added = 0; added < 10;) {
        const current = await store.get("n");
        const next = write(String(Number(current?.data ?? 0) + 1));
        if ((await store.swap("n", current?.revision ?? null, next))?.revision !== next.revision) continue;
        added++;
        // Only the writer of a revision deletes it, after marking it so that the count cannot be carried twice.
        const mark = write("0");
        if (added % 3 > 0 || (await store.swap("n", next.revision, mark))?.revision !== mark.revision) continue;
        carried += Number(next.data);
        await store.swap("n", mark.revision, null);
      }
    };
    await Promise.all([addTen(), addTen(), addTen(), addTen(), addTen()]);
    assert.equal(carried + Number((await store.get("n")).data), 50);
    assert.equal(everything().length, 3, "one folder, its head and one entry");
  });

  it("clears away expired entries", async () => {
    await fileStore(folder.path).swap("brief", null, write("{}", 1));
    await sleep(5);
    await sweepAround("brief");
    await eventually(() => everything().length === 0);
  });

  it("clears away what dead writers left, but not what a frozen one can still publish", async () => {
    const store = fileStore(folder.path);
    await store.swap("k", null, write("kept"));
    const [head] = readdirSync(prefixOf("k"));
    const [a, b] = ["a", "b"].map((letter) => letter.repeat(24));
    const pending = `${prefixOf("k")}.${head.split(".")[1]}.${a}.json`;
    const dead = [`${prefixOf("k")}.${a}.${b}.json`, `${prefixOf("k")}.new.${b}.json`];
    const staging = `${prefixOf("k")}.new.${b}.staging`;
    const [current] = entryFiles();
    mkdirSync(staging);
    for (const file of [pending, ...dead, path.join(staging, `new.${b}`)]) writeFileSync(file, "");
    for (const file of [current, pending, staging, ...dead]) utimesSync(file, 0, 0);
    await sweepAround("k");
    await eventually(() => everything().length === 4);
    await sleep(50);
    assert.deepEqual(entryFiles().sort(), [current, pending].sort());
    assert.equal((await store.get("k")).data, "kept");
  });

  it("runs nothing when an entry is damaged or missing, and still lists the others", async () => {
    const store = fileStore(folder.path);
    const charge = (scope, run) => guardEffect({ action: "charge", params: {}, scope, store }, run);
    await charge("damaged", () => 1);
    const [file] = entryFiles();
    await rejection(charge("unknown", mustNotRun));
    const text = readFileSync(file, "utf8");
    for (const damage of ["", text.slice(0, -1), text.replace('"format":1', '"format":2'), null]) {
      if (damage === null) rmSync(file);
      else writeFileSync(file, damage);
      const error = await rejection(charge("damaged", mustNotRun));
      assert.equal(error.name, "StoreError");
      assert.ok(error.message.includes(file));
      assert.deepEqual(
        (await listUnknown({ store })).map((effect) => effect.scope),
        ["unknown"],
      );
      assert.ok(runtime.warnings.pop().includes(file));
    }
  });

  it("lists the lasting entries of any size, and not one that a dead writer left", async () => {
    const store = fileStore(folder.path);
    const large = JSON.stringify("é".repeat(50_000));
    await store.swap("large", null, write(large));
    await store.swap("large and brief", null, write(large, 60_000));
    await store.swap("in mid-write", null, write("1"));
    await store.swap("removed", null, write("2"));
    const [head] = readdirSync(prefixOf("in mid-write"));
    writeFileSync(
      `${prefixOf("in mid-write")}.${head.split(".")[1]}.${"a".repeat(24)}.json`,
      '{"format":1,"expiresAt":1}',
    );
    rmSync(path.join(prefixOf("removed"), readdirSync(prefixOf("removed"))[0]));
    const listed = {};
    for await (const { key, data } of store.listLasting()) listed[key] = data;
    assert.deepEqual(listed, { large, "in mid-write": "1" });
  });

  it("says so when its folder cannot be made or read", async () => {
    writeFileSync(path.join(folder.path, "file"), "");
    const store = fileStore(path.join(folder.path, "file"));
    await assert.rejects(
      guardEffect({ action: "a", params: {}, scope: 1, store, leaseMs: 10 }, mustNotRun),
      /StoreError.*ENOTDIR/,
    );
    await assert.rejects(listUnknown({ store }), /StoreError.*ENOTDIR/);
    assert.throws(() => fileStore(undefined), /must be a non-empty string/);
  });
});
