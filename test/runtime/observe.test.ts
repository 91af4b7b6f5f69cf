import assert from "node:assert/strict";
import { guardDecision, observe, StaleDecisionError } from "../../runtime/src/index.ts";
import { withServer } from "./support/helpers.ts";

/** Whether a decision made on `before` is refused once the read gives `after`. */
async function isStale(before, after, options?) {
  const values = [before, after];
  const seen = await observe("input", () => values.shift(), options);
  return guardDecision({ action: "act", inputs: [seen] }, () => false).catch((error) => {
    if (!(error instanceof StaleDecisionError)) throw error;
    return true;
  });
}

describe("observe", () => {
  it("awaits a lazy query once per read", async () => {
    let runs = 0;
    const seen = await observe("order", () => ({ then: (resolve) => resolve({ id: 1, run: ++runs }) }), {
      fields: ["id"],
    });
    assert.deepEqual([seen.value, runs], [{ id: 1, run: 1 }, 1]);
    await guardDecision({ action: "act", inputs: [seen] }, () => {});
    assert.equal(runs, 2);
  });

  it("takes its fingerprint at once, so the caller may change the value in place", async () => {
    const seen = await observe("list", () => ({ items: [1] }));
    seen.value.items.push(2);
    assert.equal(await guardDecision({ action: "act", inputs: [seen] }, () => "acted"), "acted");
  });

  it("compares the whole value by default", async () => {
    assert.equal(await isStale({ a: 1, at: new Date(1) }, { at: new Date(1), a: 1 }), false);
    assert.equal(await isStale({ at: new Date(1) }, { at: new Date(2) }), true);
    assert.equal(await isStale(null, undefined), true);
  });

  it("compares only the given fields, and which of their steps are there", async () => {
    const fields = ["status", "customer.tier", "rows.0.total"];
    const order = (changes) => ({ status: "paid", customer: { tier: 1 }, rows: [{ total: 5 }], ...changes });
    const stale = (before, after) => isStale(before, after, { fields });
    assert.equal(await stale(order(), order({ note: 1, customer: { tier: 1, name: "n" } })), false);
    assert.equal(await stale(order(), order({ rows: [{ total: 5 }, { total: 6 }] })), false);
    assert.equal(await stale(order({ customer: null }), order({ customer: null })), false);
    assert.equal(await stale(null, null), false);
    assert.equal(await stale(order(), order({ status: "refunded" })), true);
    assert.equal(await stale(order(), order({ rows: [{ total: 6 }] })), true);
    assert.equal(await stale(order({ customer: {} }), order({ customer: undefined })), true);
    assert.equal(await stale(order({ rows: [{}] }), order({ rows: [] })), true);
    assert.equal(await stale(order(), null), true);
    assert.equal(await stale(order(), {}), true);
  });

  it("refuses fields that match nothing, or that look like a mistake beside good ones", async () => {
    for (const [value, fields, message] of [
      [{ status: 1 }, [], /are empty/],
      [{ data: { status: 1 }, error: null }, ["status"], /What is there has data, error.*write "status\?"/],
      [{ data: { status: 1 } }, ["data.stauts"], /Did you mean "data.status"/],
      [{ rows: [] }, ["rows.length", "rows.total"], /as in "rows.0.total"/],
      [[{ status: 1 }], ["status"], /as in "0.status"/],
      [{ id: 1, total: 1 }, ["id", "totl"], /Did you mean "total"/],
      [{ id: 1, paid_at: 1 }, ["id", "paidAt"], /Did you mean "paid_at"/],
      [{ id: 1 }, ["note?", "status"], /"status" matches nothing/],
      [new Map([["status", 1]]), ["status"], /matches nothing/],
      [Response.json({ data: {} }), ["status"], /matches nothing/],
    ]) {
      await assert.rejects(
        observe("order", () => value, { fields }),
        { name: "TypeError", message },
      );
    }
  });

  it("takes an absent record or an unset field for no mistake, and sees it arrive", async () => {
    for (const [before, after, fields] of [
      [null, { status: 1 }, ["status"]],
      [{ data: null }, { data: { status: 1 } }, ["data.status"]],
      [{ rows: [] }, { rows: [{ total: 1 }] }, ["rows.0.total"]],
      [{ $metadata: {} }, { $metadata: {}, Item: { status: 1 } }, ["Item.status"]],
      [{ id: 1, refundedBy: 1 }, { id: 1, refundedAt: 1 }, ["id", "refundedAt"]],
      [{ id: 1, line1: 1 }, { id: 1, line2: 1 }, ["id", "line2"]],
      [{}, { refundedAt: 1 }, ["refundedAt?"]],
      [Response.json({ message: "none" }, { status: 404 }), Response.json({ status: 1 }), ["status"]],
    ]) {
      assert.equal(await isStale(before, before, { fields }), false);
      assert.equal(await isStale(before, after, { fields }), true);
    }
  });

  it("gives a path the same fingerprint with a ? as without, unless that is part of its name", async () => {
    const versionOf = async (fields) => (await observe("order", () => ({ a: { b: 1 } }), { fields })).version;
    assert.equal(await versionOf(["a.b?", "note?"]), await versionOf(["a.b", "note"]));
    assert.equal(await isStale({ "paid?": true }, { "paid?": false }, { fields: ["paid?"] }), true);
  });

  it("reads fields through getters and primitives, and compares the owner of a method", async () => {
    class Row {
      #status;
      loadedAt = Math.random();
      constructor(status) {
        this.#status = status;
      }
      get status() {
        return this.#status;
      }
    }
    assert.equal(await isStale(new Row("a"), new Row("a"), { fields: ["status"] }), false);
    assert.equal(await isStale(new Row("a"), new Row("b"), { fields: ["status"] }), true);
    assert.equal(await isStale("ab", "abc", { fields: ["length"] }), true);
    assert.equal(await isStale({ tags: ["a"] }, { tags: ["b"] }, { fields: ["tags.includes"] }), true);
  });

  it("copes with the cycles and methods of database entities", async () => {
    const graph = (total) => {
      const nodes = Array.from({ length: 40 }, (_, id) => ({ id, save() {}, lazy: Promise.resolve() }));
      for (const node of nodes) node.peers = [...nodes];
      nodes[39].total = total;
      return nodes[0];
    };
    assert.equal(await isStale(graph(1), graph(1)), false);
    assert.equal(await isStale(graph(1), graph(2)), true);
  });

  it("prefers the record's own version, and falls back to a fingerprint", async () => {
    const options = { version: (row) => row.v };
    assert.equal((await observe("row", () => ({ v: 3 }), options)).version, 3);
    assert.equal(await isStale({ v: 1n, a: 1 }, { v: 1n, a: 2 }, options), false);
    assert.equal(await isStale({ v: new Date(1) }, { v: new Date(2) }, options), true);
    assert.equal(await isStale({ v: 1 }, null, options), true);
    assert.equal(await isStale({ a: 1 }, { a: 2 }, options), true);
    assert.equal(await isStale({ v: 1 }, { v: 2 }, { version: "misspelt" }), true);
  });

  it("compares a Response by status and body, and leaves the body to the caller", async () => {
    let answer = [200, '{"status":"paid","views":1}'];
    const respond = (_, response) => response.writeHead(answer[0], { "x-trace": Math.random() }).end(answer[1]);
    await withServer(respond, async (url) => {
      const whole = await observe("whole", () => fetch(url));
      const part = await observe("part", () => fetch(url), { fields: ["status"] });
      const changed = () => guardDecision({ action: "act", inputs: [whole, part] }, () => []).catch((e) => e.changed);
      assert.deepEqual(await part.value.json(), { status: "paid", views: 1 });
      assert.deepEqual(await changed(), []);
      answer = [200, '{"status":"paid","views":2}'];
      assert.deepEqual(await changed(), ["whole"]);
      for (answer of [
        [200, '{"status":"refunded","views":1}'],
        [404, '{"status":"paid","views":1}'],
        [200, "<html>"],
      ]) {
        assert.deepEqual(await changed(), ["whole", "part"]);
      }
    });
  });

  it("refuses bad arguments, and a value in which it could never see a change", async () => {
    await assert.rejects(observe("a", Promise.resolve(1)), /The read of "a" must be a function/);
    await assert.rejects(
      observe("a", () => 1, { fields: "status" }),
      /fields must be an array/,
    );
    await assert.rejects(
      observe("a", () => 1, { onChange: "ignore" }),
      /onChange must be one of/,
    );
    await assert.rejects(
      observe("a", () => 1, { version: () => ({}) }),
      /The version of "a" must be/,
    );
    await assert.rejects(
      observe("a", () => () => 1),
      /The input "a" is a function/,
    );
  });
});
