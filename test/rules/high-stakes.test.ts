import assert from "node:assert/strict";
import { MCP, PG, aiTool } from "./outcome-samples.ts";
import { assertHolds, assertNoFix, findings, fixed, itReports } from "./samples.ts";

const PRISMA = `import { PrismaClient } from "@prisma/client"; const prisma = new PrismaClient();`;
const plain = (body) => `${PRISMA}\nexport async function run(id, amount) {\n${body}\n}`;

describe("a race in a function that no handler is seen to run", () => {
  const spending = (column, mark) =>
    plain(`const account = await prisma.account.findUniqueOrThrow({ where: { id } });
      if (account.${column} < amount) throw new Error();
      await prisma.account.update({ where: { id }, data: { ${column}: { decrement: amount } } });${mark}`);
  const completing = (where, mark) =>
    plain(`const topUp = await prisma.topUp.findUniqueOrThrow({ where: { id } });
      if (topUp.status === "completed") return;
      await prisma.$transaction([
        prisma.topUp.update({ where: { ${where} }, data: { status: "completed" } }),${mark}
        prisma.user.update({ where: { id: topUp.userId }, data: { credits: { increment: amount } } }),
      ]);`);
  itReports("no-check-then-act", {
    "that overdraws a balance": spending("balance", " // <- limit"),
    "not one over another number": spending("quota", ""),
    "not in a page": { "page.tsx": spending("balance", "") },
    "that credits a payment twice, in a transaction too": completing("id", " // <- markThenSend"),
    "not where the mark is conditional": completing('id, status: "open"', ""),
    "that books a place which is taken": plain(`const clash = await prisma.booking.findFirst({ where: { roomId: id } });
      if (clash) throw new Error();
      await prisma.booking.create({ data: { roomId: id } }); // <- absent`),
  });

  const adding = (column, mark) =>
    plain(`const account = await prisma.account.findUniqueOrThrow({ where: { id } });
      await prisma.account.update({ where: { id }, data: { ${column}: account.${column} + amount } });${mark}`);
  itReports("no-unversioned-decision", {
    "that loses a payment to a balance": adding("balance", " // <- readModifyWrite"),
    "not one that loses a count": adding("views", ""),
  });
});

describe("work whose connection a `finally` closes", () => {
  const RULE = "no-dropped-action";
  const INSERT = `await client.query("INSERT INTO runs (id) VALUES ($1)", [id]);`;
  const sample = (statement, helper = `await client.query("SELECT 1"); ${INSERT}`) => `${PG}
    async function advance(client, id) { ${helper} }
    export async function sweep(id) {
      const client = await pool.connect();
      try {
        ${statement}
      } finally { client.release(); }
    }`;
  itReports(RULE, {
    "when it is left running": sample("advance(client, id); // <- closed"),
    "when it is returned": sample("return advance(client, id); // <- closed"),
    "not when it is awaited": sample("return await advance(client, id);"),
    "not when it has another connection": sample("return advance(pool, id);"),
    "not when its write has started by then": sample("return advance(client, id);", INSERT),
  });
  it("is awaited by the fix", () =>
    assertHolds(
      fixed(sample("return advance(client, id);"), { rule: RULE }).text,
      "return await advance(client, id);",
    ));
});

describe("the repair of a lost update", () => {
  const RULE = "no-unversioned-decision";
  const titlesWith = (other) =>
    findings(RULE, {
      "main.ts": aiTool(
        `const team = await prisma.team.findUniqueOrThrow({ where: { id } });
         await prisma.team.update({ where: { id }, data: { seats: team.seats + 1 } });`,
        PRISMA,
      ),
      "other.ts": plain(other),
      "store.ts": `import { configure, memoryStore } from "surefoot-runtime"; configure({ store: memoryStore() });`,
      "package.json": "{}",
    })[0]
      .repair()
      .fixes.map(({ title }) => title);
  it("is a lock where that binds every writer of the column", () =>
    assert.match(titlesWith("await prisma.team.update({ where: { id }, data: { name: amount } });")[0], /Hold a lock/));
  it("is a precondition where another writer would take no lock", () =>
    assert.match(
      titlesWith("await prisma.team.update({ where: { id }, data: { seats: amount } });")[0],
      /Write only if/,
    ));

  it("does not stop a request over a column that it fills in on its way", () => {
    const sample = plain(`const chat = await prisma.chat.findUniqueOrThrow({ where: { id } });
      if (!chat.title) {
        const { text } = await generateText({ model, prompt: id });
        await prisma.chat.update({ where: { id }, data: { title: text } });
      }
      return await generateText({ model, prompt: amount });`);
    assert.match(assertNoFix(RULE, `import { generateText } from "ai"; ${sample}`), /stop the request/);
  });
});

describe("the repair of an unread failure", () => {
  const rule = "no-swallowed-failure";
  const SUPABASE = `import { createClient } from "@supabase/supabase-js"; const db = createClient("u", "k");`;
  const update = (id) => `await db.from("leads").update({ status: "won" }).eq("id", ${id});`;
  const looping = (name) => ({
    [name]: `${SUPABASE} export async function save(leads) {
      try { for (const lead of leads) { ${update("lead.id")} } toast.success("Saved"); } catch (error) { toast.error(error); }
    }`,
  });
  it("is a throw where a page then tells its user", () =>
    assertHolds(fixed(looping("page.tsx"), { rule }).text, "if (error) throw new Error("));
  it("is a log that names the record, where a throw would cut a batch short", () =>
    assertHolds(fixed(looping("batch.ts"), { rule }).text, "leads.update failed for ${lead.id}: ${error.message}"));
  it("is a throw where a route's catch answers with an error status", () => {
    const route = `${SUPABASE} export async function revoke({ id }, response) {
      try {
        await db.from("people").delete().eq("id", id).throwOnError();
        ${update("id")}
        response.json({ success: true });
      } catch (cause) { response.status(500).end(); }
    }`;
    assertHolds(fixed(route, { rule }).text, "if (error) throw new Error(");
  });

  it("flags each failure of a helper in another file at once", () => {
    const { applied, others } = fixed(
      {
        "main.ts": `${MCP} import { save } from "./save";
          server.registerTool("save_note", { inputSchema: { id: z.string() } }, ({ id }) => save(id));`,
        "save.ts": `${PG} const answer = (text) => ({ content: [{ type: "text", text }] });
          export async function save(id) {
            if (!id) return answer("Error: no id");
            try { await pool.query("DELETE FROM notes"); } catch (error) { return answer("Failed to save: " + error); }
          }`,
      },
      { rule },
    );
    assert.deepEqual([applied.length, others["save.ts"].match(/isError: true/g).length], [1, 2]);
  });
});

describe("a tool whose one effect is a command", () => {
  itReports("require-idempotency-key", {
    "is warned of, although its catch tries another": aiTool(
      `try {\n await run(\`tell \${id}\`); // <- inferred\n } catch { await run(\`text \${id}\`); }`,
      `import { execa as run } from "execa";`,
    ).replace("saveNote", "send_sms"),
  });
});
