import assert from "node:assert/strict";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import fc from "fast-check";
import { diff, failed, httpResult, succeeded, toMcp, unknown } from "../../runtime/src/index.ts";

describe("results", () => {
  const delta = { status: { to: "paid" } };

  it("reports a success as applied, or as unchanged for false and zero", () => {
    for (const changed of [undefined, null, true, 2, 1n]) {
      assert.deepEqual(succeeded({ delta, message: "m", changed }), {
        ok: true,
        outcome: "applied",
        delta,
        message: "m",
      });
    }
    for (const changed of [false, 0, 0n]) {
      assert.deepEqual(succeeded({ delta, changed }), { ok: true, outcome: "unchanged" });
    }
    assert.deepEqual(succeeded(), { ok: true, outcome: "applied" });
  });

  it("takes a message, a delta or an error alone", () => {
    const applied = { ok: true, outcome: "applied" };
    assert.deepEqual([succeeded("m"), succeeded(null)], [{ ...applied, message: "m" }, applied]);
    assert.deepEqual(succeeded(diff({}, { message: "hi" })), { ...applied, delta: { message: { to: "hi" } } });
    assert.deepEqual(succeeded({ delta: { to: { to: "a" } } }), { ...applied, delta: { to: { to: "a" } } });
    for (const error of ["declined", new Error("declined")]) {
      assert.deepEqual(failed(error), { ok: false, outcome: "failed", error: "declined" });
      assert.deepEqual(unknown(error), { ok: false, outcome: "unknown", error: "declined", safeToRetry: false });
    }
  });

  it("turns a delta into JSON", () => {
    const cycle = { name: "a" };
    cycle.self = cycle;
    const result = succeeded({
      delta: {
        cents: { from: 1n, to: 10n ** 20n },
        at: { from: undefined, to: new Date(0) },
        notWritten: { from: "x", to: undefined },
        cleared: { to: null },
        odd: { to: [undefined, NaN, new Set([1]), new Map([["a", 1]]), Buffer.alloc(3), cycle] },
        broken: { to: { toJSON: () => assert.fail("no") } },
      },
    });
    assert.deepEqual(result.delta, {
      cents: { from: "1", to: "100000000000000000000" },
      at: { to: "1970-01-01T00:00:00.000Z" },
      cleared: { to: null },
      odd: { to: [null, "NaN", [1], [["a", 1]], "[3 bytes]", { name: "a", self: "[circular]" }] },
      broken: { to: "[unreadable]" },
    });
  });

  it("survives JSON whatever it is given", () => {
    const anything = fc.anything({ withBigInt: true, withDate: true, withMap: true, withTypedArray: true });
    fc.assert(
      fc.property(anything, anything, (a, b) => {
        const results = [succeeded({ delta: { a: { from: a, to: b } } }), failed({ error: a }), diff({ a }, { a: b })];
        assert.deepEqual(JSON.parse(JSON.stringify(results)), results);
      }),
      { seed: 1, numRuns: 500, examples: [[-0, [-0]]] },
    );
  });

  it("keeps failed and unknown apart", () => {
    assert.deepEqual(failed({ error: new Error("declined"), message: "m", safeToRetry: true }), {
      ok: false,
      outcome: "failed",
      error: "declined",
      message: "m",
      safeToRetry: true,
    });
    assert.equal(failed({ error: { message: "duplicate", code: "23505" } }).error, "duplicate");
    assert.equal(failed({ error: { code: 7 } }).error, '{"code":7}');
    assert.deepEqual(unknown(), { ok: false, outcome: "unknown", safeToRetry: false });
    assert.deepEqual(unknown({ error: "t", safeToRetry: true }), {
      ok: false,
      outcome: "unknown",
      error: "t",
      safeToRetry: true,
    });
  });

  it("says only what an HTTP status proves", () => {
    const details = { delta, message: "Paid" };
    for (const status of [200, 204, 299]) {
      assert.deepEqual(httpResult({ status }, details), { ok: true, outcome: "applied", ...details });
    }
    const statuses = { stale: [412], failed: [400, 404, 429], unknown: [0, 302, 408, 409, 500, 503, undefined] };
    for (const [outcome, list] of Object.entries(statuses)) {
      for (const status of list) {
        const { error, safeToRetry, ...rest } = httpResult({ status }, details);
        assert.deepEqual(rest, { ok: false, outcome });
        assert.match(error, new RegExp(`^HTTP ${status}: `));
        assert.equal(safeToRetry === true, status === 429);
      }
    }
  });

  it("finds the fields that differ", () => {
    const before = { same: { a: [1], b: new Date(0) }, cents: 1n, gone: "x", tags: ["a"] };
    const after = { same: { b: new Date(0), a: [1] }, cents: 2n, added: false, tags: ["a", "b"], unset: undefined };
    assert.deepEqual(diff(before, after), {
      cents: { from: "1", to: "2" },
      gone: { from: "x", to: null },
      tags: { from: ["a"], to: ["a", "b"] },
      added: { to: false },
    });
    assert.deepEqual(diff(null, { toJSON: () => ({ id: 1 }) }), { id: { to: 1 } });
    assert.deepEqual(diff(new Map([["a", 1]]), new Map([["a", 2]])), { a: { from: 1, to: 2 } });
  });

  it("gives MCP a legal result, marked as an error unless it is ok", () => {
    for (const result of [succeeded({ delta }), failed({ error: "no" }), unknown()]) {
      const mcp = CallToolResultSchema.parse(toMcp(result));
      assert.deepEqual(mcp.structuredContent, result);
      assert.deepEqual(JSON.parse(mcp.content[0].text), result);
      assert.equal(mcp.isError, !result.ok);
    }
  });
});
