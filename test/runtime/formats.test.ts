// Data that a released version wrote must open in every later one.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileStore, readHandoff, writeHandoff } from "../../runtime/src/file.ts";
import {
  guardDecision,
  guardEffect,
  intentKey,
  observe,
  restoreDecision,
  saveDecision,
} from "../../runtime/src/index.ts";
import { useClock } from "./support/clock.ts";
import { assertGoldenRecords, goldenCall } from "./support/golden.ts";
import { fixture, fixturePath, mustNotRun, useFreshRuntime, useTemporaryFolder } from "./support/helpers.ts";

describe("the format of stores", () => {
  const folder = useTemporaryFolder();

  it("opens a file store with records, values and a lock of format 1", async () => {
    for (const [name, content] of Object.entries(fixture("file-store.v1.json"))) {
      mkdirSync(path.dirname(path.join(folder.path, name)), { recursive: true });
      writeFileSync(path.join(folder.path, name), content);
    }
    await assertGoldenRecords(fileStore(folder.path));
  });
});

describe("the format of a record", () => {
  const runtime = useFreshRuntime();

  it("holds a plain value as JSON in format 1", async () => {
    const golden = fixture("record.v1.json");
    const intent = { action: "charge", params: {}, scope: "job" };
    const key = `effect:${intentKey("charge", {}, { scope: "job" })}`;
    await guardEffect(intent, () => golden.json);
    const { revision, data } = await runtime.store.get(key);
    assert.deepEqual({ ...JSON.parse(data), owner: golden.owner }, golden);
    await runtime.store.swap(key, revision, { revision: "golden", data: JSON.stringify(golden), ttlMs: null });
    assert.deepEqual(await guardEffect(intent, mustNotRun), golden.json);
  });
});

describe("the format of calls and their steps", () => {
  const runtime = useFreshRuntime();

  it("answers a finished call, and goes on with an unfinished one, from records of format 1", async () => {
    const { entries, sentKey } = fixture("calls.v1.json");
    for (const [key, data] of Object.entries(entries))
      await runtime.store.swap(key, null, { revision: "golden", data: JSON.stringify(data), ttlMs: null });
    assert.deepEqual(await goldenCall("done", "m1", mustNotRun, mustNotRun), { paid: "ch_1", sent: "em_1" });
    assert.deepEqual(await goldenCall("open", "m1", mustNotRun, (key) => key), { paid: "ch_1", sent: sentKey });
  });
});

describe("the formats of decisions and handoffs", () => {
  useFreshRuntime();
  const folder = useTemporaryFolder();
  const clock = useClock();
  beforeEach(() => clock.shift(Date.UTC(2020, 0, 1) - Date.now()));

  const entity = { name: "a", save() {} };
  entity.self = entity;
  const readers = {
    whole: () => entity,
    fields: () => ({ status: "paid", customer: null, rows: [{ total: 5n }] }),
    response: () => Response.json({ status: "paid" }),
    versioned: { read: () => ({ v: 7 }), version: (row) => row.v },
  };

  it("writes and restores a decision of format 1, with its fingerprints and its audit record", async () => {
    const inputs = [
      await observe("whole", readers.whole),
      await observe("fields", readers.fields, {
        fields: ["status", "customer.tier", "rows.0.total"],
        onChange: "approve",
      }),
      await observe("response", readers.response, { fields: ["status"] }),
      await observe("versioned", readers.versioned.read, { version: readers.versioned.version }),
    ];
    assert.deepEqual(saveDecision({ id: "d1", action: "refund", lock: "orders", inputs }), fixture("decision.v1.json"));
    const audits = [];
    const restored = restoreDecision(fixture("decision.v1.json"), readers);
    await guardDecision({ ...restored, approve: mustNotRun, audit: (record) => audits.push(record) }, () => {});
    assert.deepEqual(audits, [fixture("audit.v1.json")]);
  });

  it("writes and reads a handoff of format 1", async () => {
    const { value, ...header } = await readHandoff(fixturePath("handoff.v1.txt"));
    assert.deepEqual(value, { steps: ["é"] });
    const file = path.join(folder.path, "plan.json");
    assert.deepEqual(await writeHandoff(file, value, { producer: "planner" }), header);
    assert.deepEqual(readFileSync(file), readFileSync(fixturePath("handoff.v1.txt")));
  });

  it("neither reads nor replaces a handoff of a later format", async () => {
    const [file, rest] = [path.join(folder.path, "plan.json"), '"format":2}\n'];
    writeFileSync(file, `{"checksum":"sha256:${createHash("sha256").update(rest).digest("hex")}",${rest}`);
    await assert.rejects(readHandoff(file), /format 2 needs a newer surefoot-runtime/);
    await assert.rejects(writeHandoff(file, 1), /format 2 needs a newer surefoot-runtime/);
  });
});
