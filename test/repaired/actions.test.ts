import assert from "node:assert/strict";
import { assertLeft, stages } from "./stages.ts";

const DROPPED = "no-dropped-action";
const AI = `import { tool } from "ai";\nimport { z } from "zod";`;
const PG = `import { Pool } from "pg";\nexport const pool = new Pool();`;

const run = (program, driver) => stages({ "tools.ts": program }, `import * as app from "../tools.ts";\n${driver}`);

describe("a repaired action", () => {
  it("still runs in the background where it is meant to", async () => {
    const { safe, unsafe } = await run(
      `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
export const server = new McpServer({ name: "s", version: "1" });
server.tool("start_export", { projectId: z.string() }, async ({ projectId }) => {
  // Takes minutes, so do not wait for it.
  fetch(\`/projects/\${projectId}/exports\`, { method: "POST" });
  return { content: [{ type: "text", text: "Export started in the background. Poll export_status." }] };
});`,
      `import { Client } from "@modelcontextprotocol/sdk/client/index.js";
      import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
      globalThis.fetch = () => new Promise(() => {});
      const [near, far] = InMemoryTransport.createLinkedPair();
      const client = new Client({ name: "c", version: "1" });
      await Promise.all([app.server.connect(far), client.connect(near)]);
      report(await client.callTool({ name: "start_export", arguments: { projectId: "p" } }, undefined, { timeout: 5000 }));`,
    );
    assertLeft(safe, DROPPED);
    assertLeft(unsafe, DROPPED);
    assert.match(unsafe.result.content[0].text, /^Export started/);
  });

  it("is waited for only when asked to, and never where that would deadlock", async () => {
    const { written, safe, unsafe } = await run(
      `${AI}\n${PG}
export const deleteNote = tool({
  inputSchema: z.object({ id: z.string() }),
  execute: async ({ id }) => {
    pool.query("DELETE FROM notes WHERE id = $1", [id]);
    return { id };
  },
});
export const closeOrder = tool({
  inputSchema: z.object({ id: z.string() }),
  execute: async ({ id }) => {
    const client = await pool.connect();
    await client.query("UPDATE orders SET state = 'closed' WHERE id = $1", [id]);
    pool.query("DELETE FROM holds WHERE id = $1", [id]);
    client.release();
    return { id };
  },
});`,
      `// A pool of one connection.
      let [free, done] = [Promise.resolve(), 0];
      app.pool.query = async () => { await free; await new Promise(setImmediate); done++; };
      app.pool.connect = async () => {
        const client = { query: async () => {} };
        free = new Promise((release) => Object.assign(client, { release }));
        return client;
      };
      await app.deleteNote.execute({ id: "1" }, {});
      report([done, await app.closeOrder.execute({ id: "1" }, {})]);`,
    );
    assertLeft(safe, DROPPED);
    assert.deepEqual(
      [written.result, unsafe.result],
      [
        [0, { id: "1" }],
        [1, { id: "1" }],
      ],
    );
    assert.ok(unsafe.reported.includes(DROPPED));
  });

  it("is called unknown after its deadline, without an error that the model was not shown", async () => {
    const { written, safe, unsafe } = await run(
      `${AI}\n${PG}
export const closeOrder = tool({
  inputSchema: z.object({ id: z.string() }),
  execute: async ({ id }) => {
    try {
      const late = new Promise((_, reject) => setTimeout(() => reject(new Error("db:hunter2 is slow")), 50));
      await Promise.race([pool.query("UPDATE orders SET state = 'closed' WHERE id = $1", [id]), late]);
      return { ok: true, id };
    } catch {
      return { ok: false, error: "The order was not closed." };
    }
  },
});`,
      `app.pool.query = (_, [id]) => new Promise((resolve) => id === "quick" && resolve({}));
      report([await app.closeOrder.execute({ id: "quick" }, {}), await app.closeOrder.execute({ id: "slow" }, {})]);`,
    );
    assertLeft(safe, "no-abandoned-write");
    assert.deepEqual(unsafe.result[0], written.result[0]);
    assert.equal(unsafe.result[1].outcome, "unknown");
    assert.doesNotMatch(JSON.stringify(unsafe.result), /hunter2/);
    assert.deepEqual(unsafe.reported, []);
  });
});
