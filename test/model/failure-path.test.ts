import assert from "node:assert/strict";
import { inFunction, inJob, inTool, MESSAGE, POST, SLACK, TELEGRAM } from "../rules/effects.ts";
import { mcpTool } from "../rules/outcome-samples.ts";
import { assertHolds, fixed, itReports } from "../rules/samples.ts";
import { findingsOf } from "../wiring/check.ts";

const POOL = `import { Pool } from "pg"; const pool = new Pool();`;

describe("a failure is followed", () => {
  itReports("no-dropped-action", {
    "through a list of promises to where it is let go": inTool(
      SLACK,
      `const sends = [1, 2].map(async () => ${POST});
      Promise.all(sends).catch(console.error); // <- floating
      return { ok: true };`,
    ),
    "past a `try` that cannot see it": `${TELEGRAM} export function flush(id, cents) {
      try {
        ${MESSAGE}; // <- floating
      } catch (error) { console.error(error); }
    }`,
    "to where its variable is awaited": inTool(SLACK, `const sent = ${POST}; await sent;`),
  });

  itReports("no-swallowed-failure", {
    "through a `catch` that throws it again": inJob(
      SLACK,
      `try {
        try { await ${POST}; } catch (cause) { throw new Error("not sent", { cause }); }
      } catch (error) { console.error(error); } // <- silenced`,
    ),
    "to a job that gives up before it notes its work": inJob(
      `${SLACK} ${POOL}`,
      `try { await ${POST}; } catch (error) { console.error(error); return; } // <- silenced
      await pool.query("UPDATE orders SET note = 'told' WHERE id = $1", [id]);`,
    ),
  });

  itReports("no-unsafe-retry", {
    "only into the branch that its caller takes": inFunction(
      `import pRetry from "p-retry";
      function request(method, path) {
        const run = () => fetch("https://shop.test" + path, { method });
        return method === "GET" ? pRetry(run) : run();
      }`,
      `await step.run("book", () => request("POST", "/bookings"));`,
    ),
    "into a helper that always throws": inFunction(
      `${TELEGRAM} function giveUp(cause) { throw new Error("not sent", { cause }); }`,
      `for (let n = 0; n < 3; n++) {
        try { return await ${MESSAGE}; } catch (error) { if (error.status !== 429) giveUp(error); }
      }`,
    ),
  });
});

describe("a shared helper for errors", () => {
  const tool = mcpTool(
    `try { await pool.query("DELETE FROM notes WHERE id = $1", [id]); return ok(); } catch (error) { return errorResult("Failed: " + error); }`,
    `${POOL} import { errorResult, ok } from "./results.ts";`,
  );
  const helper = (more) => `export const errorResult = (text) => ({ content: [{ type: "text", text }]${more} });`;

  it("has the one finding, and none once it sets the flag", () => {
    const files = { "a.ts": tool, "b.ts": tool };
    assert.deepEqual(findingsOf({ ...files, "results.ts": helper("") }), ["results.ts no-swallowed-failure"]);
    assert.deepEqual(findingsOf({ ...files, "results.ts": helper(", isError: true") }), []);
  });

  it("gets the flag from its fix", () =>
    assertHolds(fixed({ "results.ts": helper(""), "a.ts": tool, "package.json": "{}" }).text, "}], isError: true }"));
});
