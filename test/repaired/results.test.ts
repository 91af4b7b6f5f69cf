import assert from "node:assert/strict";
import { assertLeft, stages } from "./stages.ts";

const [VAGUE, SWALLOWED] = ["require-structured-result", "no-swallowed-failure"];
const AI = `import { tool } from "ai";\nimport { z } from "zod";`;
const FS = `import fs from "node:fs/promises";`;
const PG = `import { Pool } from "pg";\nexport const pool = new Pool();`;
const MCP = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
const server = new McpServer({ name: "s", version: "1" });`;

const run = (program, driver, preset = "recommended") =>
  stages({ "tools.ts": program }, `import * as app from "../tools.ts";\n${FS}\n${driver}`, { preset });

function assertNeverFixed({ safe, unsafe }, rule) {
  assertLeft(safe, rule);
  assertLeft(unsafe, rule);
}

describe("a repaired answer", () => {
  it("says unchanged for a count of zero, and never applied for a mere request", async () => {
    const { written, safe, unsafe } = await run(
      `${FS}\n${AI}
export const replaceText = tool({
  description: "Replace text in a file",
  inputSchema: z.object({ path: z.string(), find: z.string(), replacement: z.string() }),
  execute: async ({ path, find, replacement }) => {
    const parts = (await fs.readFile(path, "utf8")).split(find);
    const count = parts.length - 1;
    await fs.writeFile(path, parts.join(replacement));
    return \`Replaced \${count} occurrence(s) of \${find}.\`;
  },
});
export const cancelTask = tool({
  description: "Ask the scheduler to cancel a task",
  inputSchema: z.object({ taskId: z.string() }),
  execute: async ({ taskId }) => {
    await fs.writeFile(\`cancel-\${taskId}.request\`, "");
    return \`Cancellation requested for \${taskId}. An admin must approve it.\`;
  },
});`,
      `await fs.writeFile("doc.txt", "hello");
      const replace = (find) => app.replaceText.execute({ path: "doc.txt", find, replacement: "y" }, {});
      report([await replace("zzz"), await replace("h"), await app.cancelTask.execute({ taskId: "none" }, {})]);`,
      "strict",
    );
    assert.deepEqual(safe.result, written.result);
    assert.deepEqual(unsafe.result, [
      { ok: true, outcome: "unchanged", message: written.result[0] },
      { ok: true, outcome: "applied", message: written.result[1] },
      written.result[2],
    ]);
    assert.ok(unsafe.reported.includes(VAGUE));
  });

  it("shows the model no value that was kept from it", async () => {
    const { written, safe, unsafe } = await run(
      `import { randomInt } from "node:crypto";\n${AI}\n${PG}
export const startVerification = tool({
  description: "Create a one-time code, which the customer gets by SMS and must read back",
  inputSchema: z.object({ userId: z.string() }),
  execute: async ({ userId }) => {
    const otp = String(randomInt(100000, 999999));
    await pool.query("INSERT INTO sms_challenges (user_id, otp) VALUES ($1, $2)", [userId, otp]);
    return "A code is on its way. Ask the customer to read it back.";
  },
});
export const linkDatabase = tool({
  description: "Link the shared database to a project",
  inputSchema: z.object({ projectId: z.string() }),
  execute: async ({ projectId }) => {
    const target = \`postgres://app:\${process.env.DB_PASS}@db/\${projectId}\`;
    await pool.query("INSERT INTO links (project_id, target) VALUES ($1, $2)", [projectId, target]);
    return "Database linked.";
  },
});
export const saveNote = tool({
  inputSchema: z.object({ id: z.string() }),
  execute: async ({ id }) => {
    try {
      await pool.query("INSERT INTO notes (id) VALUES ($1)", [id]);
      return { id };
    } catch {
      return { ok: true };
    }
  },
});`,
      `process.env.DB_PASS = "hunter2";
      app.pool.query = async (sql) => (sql.includes("notes") ? Promise.reject(new Error("hunter2")) : { rowCount: 1 });
      report([
        await app.startVerification.execute({ userId: "u1" }, {}),
        await app.linkDatabase.execute({ projectId: "p1" }, {}),
        await app.saveNote.execute({ id: "n1" }, {}).catch(String),
      ]);`,
      "strict",
    );
    assert.deepEqual(safe.result, written.result);
    assert.deepEqual(unsafe.result, [
      written.result[0],
      { ok: true, outcome: "applied", delta: { project_id: { to: "p1" } }, message: "Database linked." },
      "Error: The change could not be confirmed.",
    ]);
  });

  it("names no field that was only mentioned, and keeps `isError: false`", async () => {
    const { written, safe, unsafe } = await run(
      `${FS}\n${MCP}\n${PG}
export const replaceBody = server.tool("replace_body", { id: z.string(), content: z.string() }, async ({ id, content }) => {
  const title = await fs.readFile(\`\${id}.title\`, "utf8");
  await fs.writeFile(\`\${id}.body\`, content);
  return { content: [{ type: "text", text: \`Updated the body of \${title}\` }], isError: false };
});
export const setState = server.tool("set_state", { id: z.string(), state: z.string() }, async ({ id, state }) => {
  const title = await fs.readFile(\`\${id}.title\`, "utf8");
  await pool.query("UPDATE plans SET state = $2 WHERE id = $1", [id, state]);
  return { content: [{ type: "text", text: \`Updated \${title}\` }], isError: false };
});`,
      `await fs.writeFile("d1.title", "Q3 plan");
      app.pool.query = async () => ({ rowCount: 1 });
      const input = { id: "d1", content: "x", state: "open" };
      report([await app.replaceBody.handler(input, {}), await app.setState.handler(input, {})]);`,
      "strict",
    );
    assert.deepEqual(safe.result, written.result);
    assert.deepEqual(unsafe.result[0], written.result[0]);
    assert.deepEqual(unsafe.result[1].structuredContent.delta, { state: { to: "open" } });
    assert.equal(unsafe.result[1].isError, false);
    assert.ok(unsafe.reported.includes(VAGUE));
  });

  it("does not call a certain refusal unknown", async () => {
    const { written, safe, unsafe } = await run(
      `import Stripe from "stripe";\n${AI}
export const stripe = new Stripe("sk_test_x");
export const payOut = tool({
  description: "Pay out",
  inputSchema: z.object({ amount: z.number() }),
  execute: async ({ amount }, { toolCallId }) => {
    try {
      return await stripe.payouts.create({ amount, currency: "usd" }, { idempotencyKey: toolCallId });
    } catch (error: any) {
      if (error.code === "balance_insufficient") return "Payout failed: the balance is too low. Top up first.";
      throw error;
    }
  },
});`,
      `app.stripe.payouts.create = () => Promise.reject(Object.assign(new Error("low"), { code: "balance_insufficient" }));
      const { withIntentScope } = await import("surefoot-runtime");
      report(await withIntentScope("turn", () => app.payOut.execute({ amount: 1 }, { toolCallId: "t" })));`,
    );
    assertLeft(safe, SWALLOWED);
    assert.deepEqual(unsafe.result, { ok: false, error: written.result });
    assert.ok(!unsafe.reported.includes(SWALLOWED));
  });

  const MOVE = `${AI}\n${PG}
export const move = tool({
  inputSchema: z.object({ id: z.string(), address: z.string() }),
  execute: async ({ id, address }) => {
    if (!address) return "Invalid address";
    try {
      await pool.query("UPDATE orders SET address = $2 WHERE id = $1", [id, address]);
      return "Order moved";
    } catch (error) {
      return \`Error: \${error}\`;
    }
  },
});`;
  const DATABASE = `app.pool.query = async (_, [id]) => (id === "down" ? Promise.reject("lost") : { rowCount: +(id === "1") });`;

  it("has one shape at every exit", async () => {
    const { safe, unsafe } = await run(
      MOVE,
      `${DATABASE}
      const calls = [["1", ""], ["1", "a"], ["2", "a"], ["down", "a"]];
      report(await Promise.all(calls.map(([id, address]) => app.move.execute({ id, address }, {}))));`,
    );
    assertLeft(safe, VAGUE);
    assert.deepEqual(
      unsafe.result.map(({ outcome, error }) => [outcome, error]),
      [
        ["failed", "Invalid address"],
        ["applied", undefined],
        ["unchanged", undefined],
        ["unknown", "Error: lost"],
      ],
    );
    assert.deepEqual(unsafe.reported, []);
  });

  it("stays as it is where the program reads it", async () => {
    const reader = `export const hasMoved = async (id: string) => (await move.execute({ id, address: "a" }, {})).endsWith("moved");`;
    const all = await run(`${MOVE}\n${reader}`, `${DATABASE}\nreport(await app.hasMoved("1"));`);
    assertNeverFixed(all, VAGUE);
    assert.equal(all.unsafe.result, true);
  });

  it("lets the status decide only when asked to, as a 404 may be wanted", async () => {
    const { written, safe, unsafe } = await run(
      `${MCP}
export const drop = server.tool("delete_order", { id: z.string() }, async ({ id }) => {
  await fetch(\`/orders/\${id}\`, { method: "DELETE" });
  return { content: [{ type: "text", text: "The order is deleted" }] };
});`,
      `globalThis.fetch = async (url) => new Response(null, { status: Number(url.slice(-3)) });
      report(await Promise.all(["204", "202", "404", "503"].map((id) => app.drop.handler({ id }, {}))));`,
      "strict",
    );
    assertLeft(safe, SWALLOWED);
    assert.deepEqual(safe.result, written.result);
    assert.deepEqual(
      unsafe.result.map(({ structuredContent }) => structuredContent.outcome),
      ["applied", "unknown", "failed", "unknown"],
    );
    assert.deepEqual(unsafe.reported, []);
  });
});
