// Tools and jobs on real PostgreSQL, run before and after their fixes.
import assert from "node:assert/strict";
import { assertLeft, stages } from "../repaired/stages.ts";
import { startPostgres } from "../services/support/servers.ts";

const RULE = "no-unversioned-decision";
const POOL = `import { Pool } from "pg";\nexport const pool = new Pool();\n`;
const TOOLS = `import { generateText, tool } from "ai";\nimport { z } from "zod";\n${POOL}`;
const driver = (table, rows) => `import { configure } from "surefoot-runtime";
  import { postgresStore } from "surefoot-runtime/postgres";
  import * as app from "../app.ts";
  configure({ store: postgresStore(app.pool) });
  await app.pool.query(\`DROP TABLE IF EXISTS ${/\w+/.exec(table)}; CREATE TABLE ${table}; INSERT INTO ${rows}\`);\n`;

describe("a decision, before and after its fix", () => {
  let postgres, env;
  before(async () => {
    const { host, port, user, database } = (postgres = await startPostgres()).address;
    env = { PGHOST: host, PGPORT: String(port), PGUSER: user, PGDATABASE: database };
  });
  after(() => postgres.stop());

  it("still acts on a time with microseconds and on JSON, and not once they have changed", async () => {
    const rate = (name, column) => `
export const ${name} = tool({ inputSchema: z.object({ id: z.number() }), execute: async ({ id }) => {
  const { rows } = await pool.query("SELECT ${column} FROM leads WHERE id = $1", [id]);
  const lead = rows[0];
  const { text } = await generateText({ model: globalThis.model, prompt: \`Rate a lead with \${lead.${column}}\` });
  await pool.query("UPDATE leads SET rating = $1 WHERE id = $2", [text, id]);
  return { id, rating: text };
} });\n`;
    const { written, safe, unsafe } = await stages(
      { "app.ts": TOOLS + rate("byTime", "last_seen") + rate("byTags", "tags") },
      `import { MockLanguageModelV3 } from "ai/test";
      ${driver("leads (id int, rating text, tags jsonb, last_seen timestamptz)", `leads VALUES (1, null, '["a"]', '2026-01-01 00:00:00.123456')`)}
      async function rateWhile(tool, change) {
        globalThis.model = new MockLanguageModelV3({ doGenerate: async () => {
          if (change) await app.pool.query(\`UPDATE leads SET \${change}\`);
          return { content: [{ type: "text", text: "hot" }], finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
        } });
        return tool.execute({ id: 1 }).then(({ rating }) => rating, ({ name }) => name);
      }
      report([
        await rateWhile(app.byTime),
        await rateWhile(app.byTags),
        await rateWhile(app.byTime, "last_seen = now()"),
        await rateWhile(app.byTags, "tags = '[]'"),
      ]);`,
      { env },
    );
    assert.deepEqual(written.result, ["hot", "hot", "hot", "hot"]);
    assertLeft(safe, RULE);
    assert.deepEqual(unsafe.result, ["hot", "hot", "StaleDecisionError", "StaleDecisionError"]);
  });

  it("is not refused after its mail has gone", async () => {
    const all = await stages(
      {
        "app.ts": `${TOOLS}import { Resend } from "resend";
const resend = new Resend("re_test");
export const mail = tool({ inputSchema: z.object({ id: z.number(), text: z.string() }), execute: async ({ id, text }) => {
  const { rows } = await pool.query("SELECT email, sent FROM contacts WHERE id = $1", [id]);
  const contact = rows[0];
  const { error } = await resend.emails.send({ from: "a@example.test", to: contact.email, subject: "Hi", text });
  if (error) throw new Error(error.message);
  await pool.query("UPDATE contacts SET sent = $1 WHERE id = $2", [contact.sent + 1, id]);
  return { id, sent: contact.sent + 1 };
} });\n`,
      },
      `import { withIntentScope } from "surefoot-runtime";
      ${driver("contacts (id int, email text, sent int)", "contacts VALUES (1, 'b@example.test', 0)")}
      // Neither mail is answered until both have been read and sent.
      const waiting = [];
      globalThis.fetch = () => new Promise((done) => waiting.push(done) === 2 && waiting.forEach((end) => end(Response.json({ id: "e" }))));
      const send = (text) => withIntentScope(text, () => app.mail.execute({ id: 1, text })).then(() => "sent", ({ name }) => name);
      report(await Promise.all(["x", "y"].map(send)));`,
      { env },
    );
    for (const stage of Object.values(all)) {
      assert.deepEqual(stage.result, ["sent", "sent"]);
      assert.ok(stage.reported.includes(RULE));
    }
  });

  it("lets a job's retry get past its own earlier write, and says that the unsafe fix would not", async () => {
    const { written, safe } = await stages(
      {
        "app.ts": `import type { Job } from "bullmq";\n${POOL}
export async function publish({ data }: Job) {
  await pool.query("UPDATE posts SET body = $1, version = version + 1 WHERE id = $2 AND version = $3", [data.body, data.id, data.version]);
  await globalThis.search.reindex(data.id);
}\n`,
      },
      `${driver("posts (id int, body text, version int)", "posts VALUES (1, 'a', 1)")}
      let [tries, indexed] = [0, 0];
      globalThis.search = { async reindex() { if (++tries === 1) throw new Error("503"); indexed++; } };
      const run = () => app.publish({ data: { id: 1, body: "b", version: 1 } });
      await run().catch(run).catch(() => {});
      report(indexed);`,
      { env },
    );
    assert.deepEqual([written.result, safe.result], [1, 1]);
    assertLeft(safe, "no-ignored-conflict");
    assert.match(safe.said, /a retry that meets its own earlier write/);
  });
});
