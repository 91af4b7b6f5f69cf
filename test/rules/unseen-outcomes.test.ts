import assert from "node:assert/strict";
import { fixer } from "./compile.ts";
import { PG, aiTool } from "./outcome-samples.ts";
import { assertNoFix, fixed, itReports } from "./samples.ts";

const SUPABASE = `import { createClient } from "@supabase/supabase-js"; const db = createClient("u", "k");`;
const inFunction = (head, body, name = "touch") => `${head}\nexport async function ${name}(id) {\n${body}\n}`;

describe("a query that is only built", () => {
  const RULE = "no-dropped-action";
  const SEEN = `db.from("logs").update({ seen: true }).eq("id", id)`;
  const DRIZZLE = `import { drizzle } from "drizzle-orm/node-postgres"; const db = drizzle("u");`;
  itReports(RULE, {
    "of Supabase, with void": inFunction(SUPABASE, `void ${SEEN}; // <- unsent`),
    "of Supabase, in a schema": inFunction(SUPABASE, `db.schema("a").from("b").insert({ id }); // <- unsent`),
    "of Prisma": inFunction(
      `import { PrismaClient } from "@prisma/client"; const prisma = new PrismaClient();`,
      `void prisma.visit.create({ data: { id } }); // <- unsent`,
    ),
    "of Drizzle": inFunction(DRIZZLE, `void db.insert(visits).values({ id }); // <- unsent`),
    "of Mongoose": inFunction(
      `import { model } from "mongoose"; const Visit = model("Visit", schema);`,
      `Visit.updateOne({ _id: id }, { seen: true }); // <- unsent`,
    ),
    "not with a then": inFunction(SUPABASE, `void ${SEEN}.then(() => {});`),
    "not one that a link sends": inFunction(DRIZZLE, `void db.insert(visits).values({ id }).execute();`),
    "not an upload, which starts at once": inFunction(SUPABASE, `void db.storage.from("a").update(id, "text");`),
    "not of a driver that sends at once": inFunction(
      `import { MongoClient } from "mongodb"; const visits = new MongoClient("u").db().collection("visits");`,
      `void visits.updateOne({ _id: id }, { $set: { seen: true } });`,
    ),
  });

  it("is awaited by its fix, which is unsafe", () => {
    const { text, applied } = fixed(inFunction(SUPABASE, `void ${SEEN};`), { rule: RULE });
    assert.ok(text.includes(`await ${SEEN};`));
    assert.match(applied[0].unsafe, /now made/);
  });
});

describe("work that outlives a request", () => {
  const SMS = `import twilio from "twilio"; async function tell(to) { await twilio().messages.create({ to, body: "Hi" }); }`;
  const route = (head, mark) => ({
    "route.ts": `${head} ${SMS}
      export async function POST({ to }) {
        tell(to).catch(console.error);${mark}
      }`,
    "package.json": "{}",
  });
  itReports("no-dropped-action", {
    "on a serverless platform": route("export const maxDuration = 60;", " // <- floating"),
    "not where nothing shows one": route("", ""),
    "not in a standalone build": {
      ...route("export const maxDuration = 60;", ""),
      "next.config.ts": `export default { output: "standalone" };`,
    },
    "not a webhook's work on a server that has answered, and that catches its failure": `${PG} import express from "express";
      express().post("/webhook", async ({ body: { id } }, response) => {
        response.sendStatus(200);
        (async () => { try { await pool.query("DELETE FROM notes WHERE id = $1", [id]); } catch (error) { console.error(error); } })();
      });`,
    "in a server action": `"use server"; ${PG}
      async function flush() { try { await pool.query("DELETE FROM outbox"); } catch (error) { console.error(error); } }
      export async function signUp() {
        flush(); // <- floating
      }`,
  });

  const byDefault = (path, mark) => ({
    [path]: `${PG} export default async (request: Request) => {
      pool.query("DELETE FROM notes WHERE id = $1", [await request.text()]);${mark}
      return new Response("ok");
    };`,
  });
  itReports("no-dropped-action", {
    "in a function of Netlify": byDefault("netlify/functions/notes.ts", " // <- floating"),
    "not in another default export": byDefault("netlify/lib/notes.ts", ""),
  });

  const saving = (rest) => ({
    "route.ts": `${PG} export const maxDuration = 60;
    export async function POST(request) {
      pool.query("UPDATE orders SET status = 'paid' WHERE id = $1", [request.id]).catch(console.error);${rest}
      return Response.json({ ok: true });
    }`,
    "package.json": "{}",
  });
  itReports("no-dropped-action", {
    "a row that is written last": saving(" // <- floating"),
    "not one that has time to land": saving("\nawait fetch(request.url);"),
  });

  it("is awaited, and its failure stays caught", () => {
    const { text } = fixed(route("export const maxDuration = 60;", ""), { rule: "no-dropped-action" });
    assert.ok(text.includes("await tell(to).catch(console.error);"));
  });
});

describe("a failure that a helper returns", () => {
  const RULE = "no-swallowed-failure";
  const helper = (yes, no) => `${PG} async function store(id: string) {
    try { await pool.query("UPDATE notes SET seen = true WHERE id = $1", [id]); return ${yes}; } catch { return ${no}; } }`;
  const [FLAG, BOOLEAN] = [helper("{ ok: true }", "{ ok: false }"), helper("true", "false")];
  itReports(RULE, {
    "as a flag": aiTool(`await store(id); // <- verdict\n return { success: true };`, FLAG),
    "as false": aiTool(`await store(id); // <- verdict\n return "The note was saved.";`, BOOLEAN),
    "in any function": inFunction(FLAG, `await store(id); // <- verdict\n return { success: true };`),
    "not where it is read": aiTool(`if (!(await store(id))) throw new Error(id); return { ok: true };`, BOOLEAN),
    "not where no success is claimed": aiTool(`await store(id); return { id };`, FLAG),
    "not after other work": aiTool(
      `await pool.query("DELETE FROM drafts WHERE id = $1", [id]); await store(id); return { ok: true };`,
      FLAG,
    ),
  });

  const { fix, programs } = fixer(import.meta.dirname, RULE);
  it("is tested by the fix", () => {
    fix(
      aiTool(`await store(id);\n  return { ok: true };`, FLAG),
      "const result = await store(id)",
      "if (!result.ok) throw",
    );
    fix(aiTool(`await store(id);\n  return { ok: true };`, BOOLEAN), "if (!worked) throw");
    programs.assertAllCompile();
  }).timeout(60_000);

  it("has no fix where a success may be false too", () => {
    assertNoFix(RULE, aiTool(`await store(id); return { ok: true };`, helper("count(id)", "false")));
  });
});

describe("other failures that nobody hears of", () => {
  const CANCEL = `await db.from("meetings").update({ state: "off" }).eq("id", id);`;
  const gadgets = (type, mark) => `type Outcome = ${type};
    export async function run(toolCall, gadgets) {
      const outcome = await gadgets.get(toolCall.name).use(toolCall.input);
      return { success: true, output: outcome.detail };${mark}
    }`;
  itReports("no-swallowed-failure", {
    "the write that a function is named for": inFunction(SUPABASE, `${CANCEL} // <- unread`, "cancelMeeting"),
    "not another write of it": inFunction(SUPABASE, CANCEL, "cancelOrder"),
    "a result that a dispatcher stamps as a success": gadgets("{ ok: boolean; detail: string }", " // <- relayed"),
    "not one that has no flag": gadgets("{ detail: string }", ""),
  });
});

describe("a field of an unchecked reply", () => {
  const saving = (use, mark) =>
    aiTool(
      `const response = await fetch("https://claims.test/claims", { method: "POST", body: id });${mark}
      const claim = await response.json();
      ${use};
      return { submitted: true };`,
      PG,
    );
  itReports("no-swallowed-failure", {
    "that is only stored": saving(
      `await pool.query("update invoices set claim = $1 where id = $2", [claim.reference, id])`,
      " // <- status",
    ),
    "not one that an unknown function may reject": saving("assertString(claim.reference)", ""),
  });
});

describe("a message whose refusal nobody reads", () => {
  const webhook = (notice, mark) => `import express from "express";
async function send(to) {
  await fetch("https://graph.facebook.com/v21.0/1/messages", { method: "POST", body: to });${mark}
}
async function answer(to) { await ${notice}; }
express().post("/webhook", async ({ body }, response) => {
  await answer(body.from).catch(console.error);
  response.sendStatus(200);
});`;
  itReports("no-swallowed-failure", {
    "far below a catch around all the work": webhook("send(to)", " // <- status"),
    "not one that is left to chance itself": webhook("send(to).catch(console.error)", ""),
  });
});
