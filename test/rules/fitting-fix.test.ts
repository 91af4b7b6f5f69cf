import assert from "node:assert/strict";
import { MCP, PG, aiTool } from "./outcome-samples.ts";
import { assertHolds, assertNoFix, findings, fixed } from "./samples.ts";

// Which of several repairs fits the code around a fault.

const PRISMA = `import { PrismaClient } from "@prisma/client"; const prisma = new PrismaClient();`;
const plain = (body) => `${PRISMA}\nexport async function run(id, amount) {\n${body}\n}`;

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

  const underCatch = (before, inCatch) => `${SUPABASE} export async function approve(id) {
      ${before[0]}
      try { ${before[1]} ${update("id")} return { ok: true }; } catch (error) { ${inCatch} }
    }`;
  const SEND = 'await db.functions.invoke("send-note", { body: id });';
  it("is a log where a service was just asked to send, and the catch would call that failed", () =>
    assertHolds(fixed(underCatch(["", SEND], "return { error };"), { rule }).text, "if (error) console.error("));
  it("is a throw where the write opens a try whose catch makes do without it", () =>
    assertHolds(
      fixed(underCatch([SEND, ""], 'await warn(id); return { ok: true, note: "not stored" };'), { rule }).text,
      "if (error) throw new Error(",
    ));
  for (const [where, sample] of Object.entries({
    "a row was just added": underCatch(
      ["", 'await db.from("orders").insert({ id }).throwOnError();'],
      "return { error };",
    ),
    "a helper has just run some work": underCatch(["", "await runJob(id);"], "return { error };"),
    "the function answers the same without the write": `${SUPABASE} export async function poll(id) {
      try { if (await isOnline(id)) { ${update("id")} } return { id }; } catch (error) { return { error }; } }`,
    "a caller notes a failure with it": `${SUPABASE} async function markLeads(id) {\n${update("id")}\n}
      export async function sync(id) { try { await pull(id); } catch (error) { await markLeads(id); throw error; } }`,
  }))
    it(`is a log where ${where}`, () => assertHolds(fixed(sample, { rule }).text, "if (error) console.error("));
  it("keeps a log of the success from following that of the failure", () => {
    const sample = `${SUPABASE} export async function save(leads) {
      try { for (const { id } of leads) {\n${update("id")}\nconsole.log("saved");\n} } catch (error) { report(error); }
    }`;
    assertHolds(fixed(sample, { rule }).text, '${error.message}`); else console.log("saved");');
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

describe("the repair of a message that nobody waits for", () => {
  const repaired = (name, before) =>
    fixed(
      `${PG} import twilio from "twilio";
      async function notify(to) { await twilio().messages.create({ to, body: "Linked" }); }
      export async function ${name}({ id }) {
        ${before}
        notify(id);
      }`,
      { rule: "no-dropped-action" },
    );
  const LINK = `await pool.query("UPDATE users SET linked = true WHERE id = $1", [id]);`;
  const CAUGHT = "notify(id).catch((error) => console.error(`notify failed: ${String(error)}`));";

  it("lets its failure through where it is the work", () =>
    assertHolds(repaired("link", "").text, "await notify(id);"));
  it("only logs its failure where the work is done by then, which is safe", () => {
    const { text, applied } = repaired("link", LINK);
    assertHolds(text, `[id]); ${CAUGHT}`);
    assert.equal(applied[0].unsafe, undefined);
  });
  it("also waits for it where the answer may end the process", () =>
    assertHolds(repaired("POST", LINK).text, `await ${CAUGHT}`));
});
