import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import Stripe from "stripe";
import { guardEffect, OutcomeUnknownError } from "../../runtime/src/index.ts";
import { mustNotRun, useFreshRuntime, withServer } from "./support/helpers.ts";

describe("the value that a repeat gets", () => {
  const runtime = useFreshRuntime();
  const newIntent = () => ({ action: "send", params: {}, scope: crypto.randomUUID() });

  async function repeated(value) {
    const intent = newIntent();
    assert.equal(await guardEffect(intent, () => value), value);
    return guardEffect(intent, mustNotRun);
  }

  it("is equal for data", async () => {
    const data = fc.anything({
      key: fc.string().filter((name) => name !== "__proto__"),
      ...{ withBigInt: true, withMap: true, withSet: true, withTypedArray: true, withUnicodeString: true },
    });
    const cycle = { at: new Date(0) };
    cycle.self = new Map([[cycle, [cycle]]]);
    const examples = [undefined, { a: undefined }, -0, "\ud800\0", cycle, Buffer.from("abc"), /a/gi].map((one) => [
      one,
    ]);
    await fc.assert(
      fc.asyncProperty(data, async (value) => assert.deepEqual(await repeated(value), value)),
      { seed: 1, numRuns: 500, examples },
    );
    assert.equal((await repeated(new URL("https://a.test/b"))).href, "https://a.test/b");
  });

  it("is equal for JSON, with any text in it or in the action and scope", async () => {
    const text = fc.oneof(fc.string({ minLength: 1 }), fc.string({ unit: "binary", minLength: 1 }));
    const json = fc.jsonValue({ stringUnit: "binary" }).filter((value) => !JSON.stringify(value).includes("__proto__"));
    const property = fc.asyncProperty(text, text, json, async (action, scope, value) => {
      const intent = { action, scope, params: crypto.randomUUID() };
      await guardEffect(intent, () => value);
      assert.deepEqual(await guardEffect(intent, mustNotRun), value);
    });
    const examples = [null, "", 0, [[], {}], 1e21, '"\\'].map((value) => ['"\\', "\ud800\n", value]);
    await fc.assert(property, { seed: 1, numRuns: 300, examples });
  });

  it("is plain data for instances, without what only lives in one process", async () => {
    class Receipt {
      id = 1;
      total = { toJSON: () => "1.50" };
      client = new EventEmitter();
      refund = () => {};
      warning = new RangeError("late");
      [Symbol("hidden")] = 1;
    }
    const warning = { name: "RangeError", message: "late" };
    assert.deepEqual(await repeated(new Receipt()), {
      id: 1,
      total: "1.50",
      client: undefined,
      refund: undefined,
      warning,
    });
    assert.deepEqual(await repeated(JSON.parse('{"__proto__":{"admin":true},"id":1}')), { id: 1 });
  });

  it("has the data that a client has read and put on its Response", async () => {
    const response = Response.json({ id: "e1" });
    const { status, data } = await repeated(Object.assign(response, { data: await response.json() }));
    assert.deepEqual([status, data], [200, { id: "e1" }]);
  });

  it("holds neither the request of an axios response nor the rest of a shared buffer", async () => {
    const response = { status: 200, headers: {}, data: { id: 1 } };
    assert.deepEqual(await repeated({ ...response, config: { auth: "secret" }, request: {} }), response);
    assert.equal((await repeated(new Uint8Array(100).subarray(1, 3))).buffer.byteLength, 2);
  });

  it("is an error, and not a second effect, when the value cannot be kept", async () => {
    await assert.rejects(repeated({ toJSON: mustNotRun }), { name: "ValueUnavailableError" });
    assert.match(runtime.warnings.join(), /The result of "send" cannot be kept/);
  });

  it("is an equivalent Response for fetch", async () => {
    const respond = (request, response) =>
      request.url === "/empty"
        ? response.writeHead(204).end()
        : response
            .writeHead(201, "Made", { etag: '"1"', "set-cookie": "a=b", "content-encoding": "gzip" })
            .end(gzipSync('{"id":"é"}'));
    await withServer(respond, async (url) => {
      const first = await fetch(url, { method: "POST" });
      const second = await repeated(first);
      for (const response of [first, second]) {
        assert.ok(response instanceof Response);
        const { status, statusText, headers } = response;
        assert.deepEqual([status, statusText, response.url, headers.get("etag")], [201, "Made", `${url}/`, '"1"']);
        assert.deepEqual(await response.json(), { id: "é" });
      }
      assert.equal(second.headers.get("set-cookie"), null);
      assert.equal((await repeated(await fetch(`${url}/empty`))).status, 204);
    });
  });

  it("is never a Response that is not 2xx", async () => {
    const respond = (request, response) => response.writeHead(Number(request.url.slice(1)), { location: "/404" }).end();
    await withServer(respond, async (url) => {
      const repeatAfter = async (status, options?) => {
        const intent = { ...newIntent(), ...options };
        assert.equal((await guardEffect(intent, () => fetch(`${url}/${status}`, { method: "POST" }))).ok, false);
        return guardEffect(intent, () => "ran again").catch((error) => error.name);
      };
      for (const status of [400, 412, 429]) assert.equal(await repeatAfter(status), "ran again");
      for (const status of [303, 408, 500, 503]) assert.equal(await repeatAfter(status), "OutcomeUnknownError");
      assert.equal(await repeatAfter(503, { notApplied: (response) => response.status === 503 }), "ran again");
    });
  });

  it("is an error, and not a second effect, when a 2xx body breaks off", async () => {
    let cut;
    const respond = (_, response) => (response.writeHead(200).write("{"), (cut = () => response.destroy()));
    await withServer(respond, async (url) => {
      const response = await fetch(url);
      cut();
      await assert.rejects(repeated(response), { name: "ValueUnavailableError" });
    });
  });

  it("is the object that the Stripe client returned", async () => {
    const statuses = [429, 200, 500];
    const keys = [];
    const respond = (request, response) => {
      keys.push(request.headers["idempotency-key"]);
      const status = statuses.shift();
      response.writeHead(status).end(JSON.stringify(status === 200 ? { id: "re_1" } : { error: { message: "no" } }));
    };
    await withServer(respond, async (url) => {
      const { hostname: host, port } = new URL(url);
      const stripe = new Stripe("sk_test_local", {
        host,
        port,
        protocol: "http",
        maxNetworkRetries: 0,
        telemetry: false,
      });
      const refund = (amount) =>
        guardEffect(
          { action: "refund", params: { amount }, scope: 1, notApplied: (error) => error.statusCode === 429 },
          (key) => stripe.refunds.create({ charge: "ch_1", amount }, { idempotencyKey: key }),
        );
      await assert.rejects(refund(5), { statusCode: 429 });
      assert.deepEqual([await refund(5), await refund(5)], [{ id: "re_1" }, { id: "re_1" }]);
      await assert.rejects(refund(6), { statusCode: 500 });
      await assert.rejects(refund(6), OutcomeUnknownError);
      assert.deepEqual(
        keys.map((key) => keys.indexOf(key)),
        [0, 0, 2],
      );
    });
  });
});
