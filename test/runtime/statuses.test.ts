import assert from "node:assert/strict";
import { guardEffect, httpResult, isRefusal } from "../../runtime/src/index.ts";
import { mustNotRun, useFreshRuntime, withServer } from "./support/helpers.ts";

describe("HTTP statuses", () => {
  useFreshRuntime();
  const post = (scope, run, notApplied?) => guardEffect({ action: "post", params: {}, scope, notApplied }, run);
  async function repeatAfter(value, notApplied?) {
    const scope = crypto.randomUUID();
    await post(scope, () => value, notApplied);
    return post(scope, () => "sent again").catch((error) => error.name);
  }

  it("prove the same to httpResult, isRefusal and a guard", async () => {
    const refusals = [];
    for (let status = 300; status < 600; status++) {
      const response = new Response(null, { status });
      const refused = isRefusal(response);
      if (refused) refusals.push(status);
      assert.equal(httpResult(response).outcome !== "unknown", refused);
      const ofAxios = { status, headers: {}, config: {} };
      const ofGot = { statusCode: status, headers: {}, redirectUrls: [] };
      for (const value of [response, httpResult(response), { error: {}, response }, ofAxios, ofGot]) {
        assert.equal(await repeatAfter(value), refused ? "sent again" : "OutcomeUnknownError", `${status}`);
      }
    }
    for (const status of [400, 401, 403, 404, 412, 422, 429]) assert.ok(refusals.includes(status));
    for (const status of [303, 406, 408, 409, 424, 460, 499, 500, 503]) assert.ok(!refusals.includes(status));
  });

  it("prove no refusal after a redirect", async () => {
    const redirect = ({ url }, reply) => reply.writeHead(url === "/" ? 303 : 404, { location: "/gone" }).end();
    await withServer(redirect, async (url) => {
      const response = await fetch(url, { method: "POST" });
      assert.deepEqual([response.status, isRefusal(response), httpResult(response).outcome], [404, false, "unknown"]);
      for (const value of [response, { error: { status: 404 }, response }]) {
        assert.equal(await repeatAfter(value, isRefusal), "OutcomeUnknownError");
      }
    });
  });

  it("do not call an accepted request applied, nor let it be sent again", async () => {
    for (const status of [202, 207]) {
      const { message, ...result } = httpResult({ status }, { delta: { sent: { to: true } } });
      assert.deepEqual(result, { ok: false, outcome: "unknown", safeToRetry: false });
      assert.match(message, /Do not send it again/);
      await post(status, () => new Response("queued", { status }));
      const again = await post(status, mustNotRun);
      assert.deepEqual([again.status, await again.text()], [status, "queued"]);
    }
  });
});
