// The built package in workerd, where requests share memory but not promises, and can end at any await.
import assert from "node:assert/strict";
import path from "node:path";
import { buildSync } from "esbuild";
import { Miniflare } from "miniflare";

for (const [compatibilityDate, compatibilityFlags] of [
  ["2026-01-01", []],
  ["2026-01-01", ["nodejs_compat"]],
  ["2024-09-23", ["nodejs_compat"]],
]) {
  describe(`on Workers of ${compatibilityDate} ${compatibilityFlags}`, () => {
    let worker;
    const get = async (route) => (await worker.dispatchFetch(`http://localhost${route}`)).json();
    const fourAtOnce = async (route) => (await Promise.all([route, route, route, route].map(get))).sort();
    before(() => {
      const entryPoints = [path.join(import.meta.dirname, "support", "worker.mjs")];
      const [{ text: script }] = buildSync({ entryPoints, bundle: true, format: "esm", write: false }).outputFiles;
      // `cf: false` keeps Miniflare off the network.
      worker = new Miniflare({
        cf: false,
        host: "127.0.0.1",
        modules: true,
        script,
        compatibilityDate,
        compatibilityFlags,
      });
    });
    after(() => worker?.dispose());

    it("loads the server stores", async () => {
      assert.deepEqual(await get("/stores"), ["function", "function"]);
    });

    it("gives a lock to one request at a time", async () => {
      assert.deepEqual(await fourAtOnce("/lock/a"), [1, 2, 3, 4]);
    });

    it("frees a lock whose holder and first waiter have ended", async () => {
      assert.deepEqual([await get("/hold/b?leave"), await get("/hold/b?leave")], ["left", "left"]);
      assert.deepEqual(await fourAtOnce("/lock/b"), [1, 2, 3, 4]);
    });

    it("shares a lock with a call inside its holder", async () => {
      assert.equal(await get("/within/c"), "inner");
      const hasAsyncLocalStorage = compatibilityFlags.length > 0;
      assert.equal(await get("/nested/c"), hasAsyncLocalStorage ? "inner" : "WaitTimeoutError");
    });

    it("runs an effect once, and takes that of an ended request for unknown", async () => {
      assert.deepEqual(await fourAtOnce("/effect/d"), [1, 1, 1, 1]);
      await get("/slowEffect/e?leave");
      assert.equal(await get("/effect/e"), "OutcomeUnknownError");
    });
  });
}
