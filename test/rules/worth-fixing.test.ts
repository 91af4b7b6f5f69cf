import assert from "node:assert/strict";
import { MCP, PG, PUT, aiTool, job, mcpTool } from "./outcome-samples.ts";
import { assertHolds, assertNoFix, findings, fixed, itReports, itReportsInStrictOnly } from "./samples.ts";

// Pairs of faults that differ only in what makes one worth a report by default.

const SUPABASE = `import { createClient } from "@supabase/supabase-js"; const db = createClient("u", "k");`;
const RESEND = `import { Resend } from "resend"; const resend = new Resend();`;
const MAIL = `resend.emails.send({ to: id, subject: "Hi" })`;
const text = (words) => `{ content: [{ type: "text", text: ${words} }] }`;

describe("the unread failure of a write to the program's own store", () => {
  const RULE = "no-swallowed-failure";
  const update = (fields) => `await db.from("leads").update({ ${fields} }).eq("id", id); // <- unread`;
  const procedure = (status) => `await db.rpc("set_job", { p_job_id: id, p_status: "${status}" }); // <- unread`;
  const afterMail = (write) =>
    job(`const { error } = await ${MAIL};\n if (error) throw error;\n ${write}`, `${SUPABASE} ${RESEND}`);

  itReports(RULE, {
    "a state after the work": afterMail(update('status: "contacted"')),
    "a procedure that ends the work": job(procedure("done"), SUPABASE),
    "a user's own progress": job(`await db.from("lesson_progress").insert({ id }); // <- unread`, SUPABASE),
    "a flag after the work": afterMail(update("welcomed: true")),
    "a mark of the send": afterMail(update("sent_at: new Date()")),
    "a time by which the records are picked": job(
      `const { data } = await db.from("leads").select().is("avisado_at", null);
       const { error } = await ${MAIL};\n if (error) throw error;\n ${update("avisado_at: new Date()")}`,
      `${SUPABASE} ${RESEND}`,
    ),
    "a balance after the work": afterMail(update("credits: id")),
    "a plain column that is the work": job(update("address: id"), SUPABASE),
    "a plain column that other work follows": job(
      `${update("address: id")}\n const { error } = await ${MAIL};\n if (error) throw error;`,
      `${SUPABASE} ${RESEND}`,
    ),
  });
  itReportsInStrictOnly(RULE, {
    "a detail after the work": afterMail(update("preview: id")),
    "a copy of the message": afterMail(`await db.from("messages").insert({ body: id }); // <- unread`),
    "a pending choice that is cleared after the work": afterMail(update("pending: null")),
    "the pruning of old rows": job(`await db.from("drafts").delete().lt("created_at", id); // <- unread`, SUPABASE),
    "a row of a cache": job(`await db.from("cached_leads").delete().eq("id", id); // <- unread`, SUPABASE),
    "a procedure that logs": job(`await db.rpc("log_access", { id }); // <- unread`, SUPABASE),
    "a procedure that adds to a trail": job(`await db.rpc("add_job_step", { id }); // <- unread`, SUPABASE),
    "a procedure that only says that work is under way": job(procedure("running"), SUPABASE),
    "a note before an answer of failure": job(`${update('status: "lost"')}\n throw new Error(id);`, SUPABASE),
    "a procedure after the work": afterMail(`await db.rpc("emit", { kind: "sent" }); // <- unread`),
    "a state that only says that work is under way": job(update('status: "sending"'), SUPABASE),
    "a column that is filled where it is empty": job(
      `const lead = await find(id);\n if (!lead.phone)\n ${update("phone: id")}`,
      SUPABASE,
    ),
    "an optional step before the work": job(
      `if (id.length > 9) {\n${update("context: id")}\n}\n const { error } = await ${MAIL};\n if (error) throw error;`,
      `${SUPABASE} ${RESEND}`,
    ),
  });
  itReports(RULE, {
    "not one that a plain function logs": `${SUPABASE} export async function saveLead(id) {
      const result = await db.from("leads").update({ status: "won" }).eq("id", id);
      console.log("saved", { error: result.error });
    }`,
  });
});

describe("a refusal in words, with no error flag", () => {
  const INSERT = `await pool.query("INSERT INTO notes (id) VALUES ($1)", [id]);`;
  const refusal = `if (!id) return ${text('"Error: no id"')};`;
  itReportsInStrictOnly("no-swallowed-failure", {
    "before anything is tried": mcpTool(`${refusal} // <- refused\n ${INSERT}`, PG),
  });
  itReports("no-swallowed-failure", {
    "after an unknown client was asked for the change": mcpTool(
      `const note = await acme.notes.create({ id });\n if (!note) return ${text('"Failed to save"')}; // <- refused`,
      'import acme from "acme";',
    ),
    "does not hide a caught error of the same helper": {
      "main.ts": `${MCP} import { save } from "./save";
        server.registerTool("save_note", { inputSchema: { id: z.string() } }, ({ id }) => save(id)); // <- caught`,
      "save.ts": `${PG} const answer = (words) => (${text("words")});
        export async function save(id) {
          if (!id) return answer("Error: no id");
          try { ${INSERT} } catch (error) { return answer("Failed to save: " + error); }
        }`,
    },
  });
});

describe("a message from a job", () => {
  const RULE = "require-idempotency-key";
  const caught = `try {\n await ${MAIL}; // <- missing\n } catch (error) { console.error(error); }`;
  itReports(RULE, {
    "whose failure has the job run again": job(`await ${MAIL}; // <- missing`, RESEND),
    "that a write follows which can fail": job(
      `${caught}\n await pool.query("DELETE FROM trials WHERE id = $1", [id]);`,
      `${RESEND} ${PG}`,
    ),
  });
  itReportsInStrictOnly(RULE, { "after which nothing can fail the job": job(caught, RESEND) });
});

describe("what only looks like a harmful repeat", () => {
  const named = (name, body, head = "") => aiTool(body, head).replace("saveNote", name);
  const post = (path) => `await fetch("https://api.test${path}", { method: "POST", body: id })`;
  const BUILD = `const reply = ${post("/swap")};`;
  itReports("require-idempotency-key", {
    "a product's name that is also a verb": named("notify_create_contact", `${post("/contacts")};`),
    "but a message on Signal": named("send_signal_message", `${post("/v2/do")}; // <- noSlot`),
    "a prompt that goes to a model": named("send_prompt", `${post("/run")};`),
    "a transaction that is only built": named(
      "swap",
      `${BUILD}\n const { tx } = await reply.json();\n return Transaction.deserialize(Buffer.from(tx, "base64"));`,
    ),
    "but one that is then sent": named(
      "swap",
      `${BUILD} // <- noSlot\n const { tx } = await reply.json();
       return await new Connection("u").sendRawTransaction(Transaction.deserialize(tx).serialize());`,
      'import { Connection, Transaction } from "@solana/web3.js";',
    ),
    "but one that is made": named("swap", `${BUILD} // <- noSlot\n return reply.json();`),
    "a row whose duplicate is expected": named(
      "create_order",
      `const { error } = await db.from("orders").insert({ item: id });
       if (error?.code === "23505") return { ok: false };`,
      SUPABASE,
    ),
  });
});

describe("a tool far down a dispatcher", () => {
  const readers = Array.from({ length: 400 }, (_, at) => `case "get_${at}": return await read("/things/${at}");`);
  itReports("require-idempotency-key", {
    "is followed as far as the first": `${MCP} import Stripe from "stripe"; const stripe = new Stripe("k");
      async function read(path) { return await fetch("https://api.test" + path); }
      async function giveBack(charge) {
        return await stripe.refunds.create({ charge, amount: 5 }); // <- missing
      }
      async function route(name, input) {
        switch (name) { ${readers.join(" ")} case "undo": return await giveBack(input.id); }
      }
      server.server.setRequestHandler(CallToolRequestSchema, ({ params }) => route(params.name, params.arguments));`,
  });
});

describe("a read and a write with no pause", () => {
  const RULE = "no-unversioned-decision";
  const PRISMA = `import { PrismaClient } from "@prisma/client"; const prisma = new PrismaClient(); ${RESEND}`;
  const rewriting = (data, between = "") =>
    aiTool(
      `const user = await prisma.user.findUniqueOrThrow({ where: { id } }); ${between}
       await prisma.user.update({ where: { id }, data: { ${data} } }); // <- readModifyWrite`,
      PRISMA,
    );
  const MERGE = "details: { ...user.details, seen: id }";
  itReports(RULE, {
    "that add to a list": rewriting("tags: [...user.tags, id]"),
    "that add to a sum inside an object": rewriting("details: { ...user.details, n: user.details.n + 1 }"),
    "that merge a key across a send": rewriting(MERGE, `await ${MAIL};`),
  });
  itReportsInStrictOnly(RULE, { "that merge a key": rewriting(MERGE) });
});

describe("a model's call that is left running beside a send", () => {
  const sample = (call, mark) => `${PG} ${RESEND} import { generateText } from "ai";
    export async function alert(id) {
      const { rows: [survey] } = await pool.query("SELECT status FROM surveys WHERE id = $1", [id]);
      if (survey.status !== "open") return;
      ${call}(async () => { await generateText({ model, prompt: id }); })();
      await ${MAIL};${mark}
    }`;
  itReports("no-unversioned-decision", {
    "is no pause": sample("void ", ""),
    "unless it is awaited": sample("await ", " // <- acrossPause"),
  });
});

describe("a cap on what a model's calls have cost", () => {
  const capped = (column) =>
    aiTool(
      `const { _sum } = await prisma.entry.aggregate({ where: { id }, _sum: { ${column}: true } });
       if (_sum.${column} >= 100) throw new Error();
       await prisma.entry.create({ data: { id, ${column}: 1 } }); // <- limit`,
      `import { PrismaClient } from "@prisma/client"; const prisma = new PrismaClient();`,
    );
  itReportsInStrictOnly("no-check-then-act", { "is soft": capped("outputTokens") });
  itReports("no-check-then-act", { "unlike one on a sum of money": capped("amount") });
});

describe("a file that stands in for a database", () => {
  const store = (first) => `${PG} import { readFileSync, writeFileSync } from "node:fs";
    const load = () => JSON.parse(readFileSync("data/tasks.json", "utf8"));
    function save(tasks) {
      writeFileSync("data/tasks.json", JSON.stringify(tasks)); // <- inPlace
    }
    export async function add(task) { ${first} save([...load(), task]); }`;
  const INSERT = `await pool.query("INSERT INTO tasks (id) VALUES ($1)", [task.id]);`;
  itReportsInStrictOnly("require-atomic-handoff", {
    "where there is none": store(`if (process.env.DATABASE_URL) { ${INSERT} return; }`),
    "where that fails": store(`try { if (pool) { ${INSERT} return; } } catch (error) { console.warn(error); }`),
  });
  itReports("require-atomic-handoff", { "but not one that is written as well": store(INSERT) });
});

describe("a send that catches its own failure, and is left running", () => {
  const route = (config, mark) => ({
    "route.ts": `${RESEND} async function confirm(id) { try { await ${MAIL}; } catch (error) { console.error(error); } }
      export async function POST({ id }) {
        confirm(id);${mark}
        return Response.json({ ok: true });
      }`,
    "package.json": "{}",
    "next.config.ts": `export default { ${config} };`,
  });
  itReports("no-dropped-action", {
    "where the process may be frozen": route("", " // <- floating"),
    "not on a server of one's own": route('output: "standalone"', ""),
  });
});

describe("an answer with no id", () => {
  const answering = (name, body) => aiTool(body).replace("saveNote", name);
  const POST = `await fetch("https://api.test/labels", { method: "POST", body: id });`;
  itReports("require-structured-result", {
    "after a label is made": answering("create_label", `${POST}\n return \`The label \${id} is made\`; // <- prose`),
    "not after one is put on a record": answering("add_label", `${POST}\n return \`The label \${id} is added\`;`),
    "not at the end of a switch whose cases all answer": answering(
      "create_label",
      `const { kind } = await (${POST.slice(0, -1)}).json();
       switch (kind) { case "made": return { id, kind }; case "known": return { id, kind }; }`,
    ),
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

describe("a loop that only looks like a retry of this write", () => {
  const POST = `await fetch("https://shop.test/orders", { method: "POST", body })`;
  const counted = (options) => `async function request(url, body, options = {}) {
      const most = options.retries ?? 3;
      for (let attempt = 0; attempt <= most; attempt++) {
        try {
          return await fetch(url, { method: "POST", body });
        } catch {}
      }
    }
    export const order = (body) => request("https://shop.test/orders", body, ${options});`;
  const count = (sample) =>
    findings("no-unsafe-retry", aiTool("await order(id);", sample).replace("saveNote", "placeOrder")).length;
  const waiting = (test) => `function delayFor(error) { ${test} return error.wait; }
    async function order(body) {
      for (let attempt = 0; attempt < 3; attempt++) {
        try { return ${POST}; } catch (error) { const retryAfter = delayFor(error); if (retryAfter !== null) continue; throw error; }
      }
    }`;
  it("has one turn for a caller that asks for no retry", () =>
    assert.deepEqual([count(counted("{ retries: 0 }")), count(counted("{ retries: 1 }"))], [0, 1]));
  it("goes round only after a refusal", () =>
    assert.deepEqual([count(waiting("if (error.status !== 429) return null;")), count(waiting("return 5;"))], [0, 1]));
});

describe("rows that a tool adds", () => {
  const filling = (where, mark) =>
    aiTool(
      `await pool.query("DELETE FROM orders ${where}", [id]);
       await pool.query("INSERT INTO orders (item) VALUES ($1)", [id]);${mark}`,
      PG,
    ).replace("saveNote", "placeOrder");
  itReports("require-idempotency-key", {
    "are not added twice where they replace all earlier ones": filling("WHERE shop = $1", ""),
    "but are where one other is removed": filling("WHERE id = $1", " // <- ownStore"),
  });
});

describe("a class with the fields of a tool", () => {
  itReports("require-idempotency-key", {
    "is one, whatever it is called": `import Stripe from "stripe"; const stripe = new Stripe("k");
      async function post(shop, args) {
        await fetch("https://chat.test/v1/messages", { method: "POST", body: args.text }); // <- noSlot
      }
      export class Announce { name = "send_message"; description = "Sends."; argsSchema = schema; func = post; }`,
  });
});

describe("work that is let go inside a block which is itself left running", () => {
  const sample = (start, mark) =>
    aiTool(
      `await pool.query("DELETE FROM drafts WHERE id = $1", [id]);
       ${start} (async () => {
         pool.query("DELETE FROM notes WHERE id = $1", [id]);${mark}
       })().catch(console.error);`,
      PG,
    );
  itReports("no-dropped-action", {
    "is no fault of its own": sample("void", ""),
    "but is one where the block is awaited": sample("await", " // <- floating"),
  });
});

describe("a chunk that is cut into lines", () => {
  const reading = (text) => `export async function* lines(response) {
      const [reader, decoder] = [response.body.getReader(), new TextDecoder()];
      let rest = "";
      for (;;) {
        const { value } = await reader.read();
        const text = ${text}; // <- split
        for (const line of text.split("\\n")) yield JSON.parse(line).text;
      }
    }`;
  const RULE = "require-validated-handoff";
  it("by itself has no fix, as its split line would still be lost", () =>
    assert.match(assertNoFix(RULE, reading("decoder.decode(value)")), /spans two chunks/));
  it("with what the last one left has one", () =>
    assertHolds(fixed(reading("rest + decoder.decode(value)"), { rule: RULE }).text, "{ stream: true }"));
});

describe("a request whose method depends on whether it has a body", () => {
  const asking = (values, mark) =>
    aiTool(
      `await chat(${values});${mark}`,
      `const chat = (path, body) => fetch("https://chat.test" + path, { method: body ? "POST" : "GET", body });`,
    ).replace("saveNote", "notify");
  itReports("require-idempotency-key", {
    "sends where the caller gives one": asking('"/messages", id', " // <- noSlot"),
    "and only reads where it gives none": asking('"/messages"', ""),
  });
});

describe("a helper's failure that is dropped", () => {
  const resetting = (early, mark) => `${PG}
    async function sendLink(id) { try { await pool.query("INSERT INTO links (id) VALUES ($1)", [id]); return true; } catch { return false; } }
    export async function reset(id) {
      if (!(await find(id))) return { ok: ${early} };
      await sendLink(id);${mark}
      return { ok: true };
    }`;
  itReports("no-swallowed-failure", {
    "before an answer that speaks of it": resetting("false", " // <- verdict"),
    "not before one that is also given with nothing to do": resetting("true", ""),
  });
});

describe("a `Promise.all` in the loop over a model's calls", () => {
  const turn = (list, mark) => `${PG}
    const save = async (one) => pool.query("INSERT INTO notes (id) VALUES ($1)", [one.id]);
    export async function turn(message) {
      const results = await Promise.all(message.tool_calls.map((call) => look(call)));
      await Promise.all(${list}.map(save));${mark}
    }`;
  itReports("no-abandoned-write", {
    "over the calls": turn("message.tool_calls", " // <- batch"),
    "not over their results": turn("results", ""),
  });
});

describe("a look for a record before it is made", () => {
  const booking = (find, mark = "") => `import { tool } from "ai"; import { PrismaClient } from "@prisma/client";
    const db = new PrismaClient();
    tool({ execute: async ({ code }) => {
      if (await db.booking.${find}({ where: { code } })) return;
      await db.booking.create({ data: { code } });${mark}
    } });`;
  itReports(
    "no-check-then-act",
    {
      "by any column": booking("findFirst", " // <- absent"),
      "but not by a unique one, whose index refuses the second": booking("findUnique"),
    },
    "strict",
  );
});

describe("a key that leaves something out", () => {
  const sending = (key, mark = "") =>
    job(
      `await fetch("https://api.stripe.com/v1/refunds", { method: "POST", body: id, headers: { "Idempotency-Key": ${key} } });${mark}`,
    );
  itReports("no-incomplete-idempotency-key", {
    "is a constant": sending('"refund"', " // <- constant"),
    "but not an empty one, which is no key": sending('""'),
  });
});

describe("a wait for work that was let go", () => {
  const route = (...lines) => `${SUPABASE} ${RESEND}
    async function mirror(id) { await fetch("https://crm.test/contacts", { method: "POST", body: id }); }
    export async function POST({ id }) {\n${lines.join("\n")}\nreturn Response.json({ ok: true });\n}`;
  const SAVE = `await db.from("leads").insert({ id }).throwOnError();`;
  const waited = (sample) => fixed(sample, { rule: "no-dropped-action" }).text;

  it("does not put the request's own change at the mercy of a copy", () =>
    assertHolds(waited(route("mirror(id);", SAVE)), "await mirror(id).catch("));

  it("leaves the logging to a try that is there for it", () =>
    assertHolds(
      waited(route(SAVE, "try { mirror(id); } catch (error) { console.error(error); }")),
      "{ await mirror(id); }",
    ));

  it("is not made for a block that was set apart from the work after it", () =>
    assertNoFix(
      "no-dropped-action",
      aiTool(
        `(async () => { await ${MAIL}; })();
${SAVE} return { id };`,
        `${SUPABASE} ${RESEND}`,
      ),
    ));

  it("loops over a list in a component's state as it is", () =>
    assertHolds(
      waited(`${SUPABASE} function Page() { const [ids] = useState<string[]>([]);
        async function save() {\n ids.forEach(async (id) => { ${SAVE} });\n } }`),
      "for (const id of ids) {",
    ));
});

describe("a count that a plain function tests against a limit", () => {
  const using = (test, mark = "") => `${SUPABASE} export async function redeem(code) {
    const { data } = await db.from("codes").select("id, uses, max_uses").eq("code", code).single();
    if (${test}) return false;
    await db.from("codes").update({ uses: data.uses + 1 }).eq("id", data.id);${mark}
  }`;
  itReports("no-check-then-act", {
    "in the same record, as a voucher's": using("data.uses >= data.max_uses", " // <- limit"),
    "but not a fixed one": using("data.uses >= 100"),
  });
});

describe("work that is left running", () => {
  const route = (before, mark = "") => ({
    "main.ts": `${SUPABASE} import type { VercelRequest } from "@vercel/node";
    export const maxDuration = 10;
    export default async function handler(req: VercelRequest, res) {
      ${before}
      fetch("https://app.test/api/process", { method: "POST", body: req.body }).catch(console.error);${mark}
      return res.status(200).json({ ok: true });
    }`,
    "package.json": "{}",
  });
  itReports("no-dropped-action", {
    "and is all that a serverless route does": route("", " // <- floating"),
    "but not a request beside its work": route(`await db.from("leads").insert(req.body).throwOnError();`),
  });
  itReportsInStrictOnly("no-dropped-action", {
    "by a timer in the process": `${PG} import cron from "node-cron";
      async function tidy() { await pool.query("DELETE FROM drafts WHERE id = 1"); }
      cron.schedule("0 9 * * *", () => {
        tidy(); // <- floating
      });`,
  });
});

describe("a message in the helpers of a tool with other work", () => {
  const calling = (helper, mark = "") => ({
    "main.ts": aiTool(`await ${helper}(id);${mark}`, `import { ${helper} } from "./credit";`),
    "credit.ts": `${RESEND} export async function warn(id) { await pause(); await ${MAIL}; }
      async function meter(id) { if (await isLow(id)) await warn(id); } export async function spend(id) { await take(id); await meter(id); }`,
  });
  itReports("require-idempotency-key", {
    "near the tool": calling("warn", " // <- missing"),
    "but not far down": calling("spend"),
  });
});

describe("what is looked up before a model's call", () => {
  const resuming = (name, mark = "") =>
    aiTool(
      `const ${name} = await latest(id);
     const { text } = await generateText({ model: "m", prompt: ${name} });
     await db.from("claims").update({ status: text }).eq("id", id);${mark}`,
      `${SUPABASE} import { generateText } from "ai";
     async function latest(id) { return (await db.from("claims").select().eq("id", id).single()).data; }`,
    );
  itReports("no-unversioned-decision", {
    "may change": resuming("claim", " // <- acrossPause"),
    "unless it is an id": resuming("threadId"),
  });
});

describe("a refusal whose body is the tool's answer", () =>
  itReportsInStrictOnly("no-swallowed-failure", {
    "as it came": aiTool(`const res = await ${PUT}; // <- status\n return await res.json();`),
  }));

describe("a message from a timed route", () => {
  const route = (head, before) => `${RESEND} ${head}
    export async function GET(request) {
      if (request.headers.get("authorization") !== process.env.CRON_SECRET) return;
      const id = request.url; ${before}
      await ${MAIL}; // <- missing
    }`;
  itReports("require-idempotency-key", {
    "that a queue calls": route(`import { verifyQstash } from "./queue";`, "await verifyQstash(request);"),
  });
  itReportsInStrictOnly("require-idempotency-key", { "that a scheduler calls": route("", "") });
});

describe("a message that a tool does not wait for", () => {
  const body = `void ${MAIL}; // <- missing`;
  itReports("require-idempotency-key", {
    "where the tool is for it": aiTool(body, RESEND).replace(/const \w+ = tool/, "const send_email = tool"),
  });
  itReportsInStrictOnly("require-idempotency-key", {
    "where the tool has other work": aiTool(body, RESEND).replace(/const \w+ = tool/, "const save_note = tool"),
  });
});

describe("a sum that a timed route works out from its read", () => {
  const route = (column) => `${SUPABASE}
    export async function GET(request) {
      if (request.headers.get("authorization") !== process.env.CRON_SECRET) return;
      const { data } = await db.from("feeds").select("${column}").eq("id", 1).single();
      await db.from("feeds").update({ ${column}: data.${column} + 1 }).eq("id", 1); // <- readModifyWrite
    }`;
  itReports("no-unversioned-decision", { "of money": route("balance") });
  itReportsInStrictOnly("no-unversioned-decision", { "of its own runs": route("polls") });
});

describe("a count before a delete", () => {
  const trim = (exit, mark) =>
    aiTool(
      `const { rows } = await pool.query("SELECT id FROM notes WHERE chat = $1", [id]);
      if (rows.length < 50) ${exit};
      await pool.query("DELETE FROM notes WHERE chat = $1", [id]);${mark}`,
      PG,
    );
  itReports("no-check-then-act", {
    "is a limit where it refuses": trim(`throw new Error("Too few")`, " // <- limit"),
    "is none where there is only nothing to do": trim("return", ""),
  });
});

it("names, of two tests of a quota, the one that adds up", () => {
  const sample = aiTool(
    `const { rows: [use] } = await pool.query("SELECT sum(size) AS used, 9 AS most FROM files WHERE owner = $1", [id]);
    if (use.used + id.length > 99) throw new Error("Full");
    if (id.length > use.most) throw new Error("Too big");
    await pool.query("INSERT INTO files (owner, size) VALUES ($1, $2)", [id, id.length]);`,
    PG,
  );
  assert.deepEqual(
    findings("no-check-then-act", sample).map(({ data }) => data.test),
    ["`use.used + id.length > 99`"],
  );
});

describe("the unread failure of a note on a run", () => {
  const RULE = "no-swallowed-failure";
  const update = (table, fields) => `await db.from("${table}").update({ ${fields} }).eq("id", id); // <- unread`;
  const afterCheck = (write) =>
    `const { error } = await db.from("notes").insert({ id });\n if (error) throw error;\n ${write}`;
  const inJob = (body) => job(body, SUPABASE);
  itReportsInStrictOnly(RULE, {
    "how it ended": inJob(update("import_runs", 'status: "done", finished_at: new Date(), row_count: 3')),
    "its last outcome on another record": inJob(update("feeds", "last_fetched_at: new Date(), last_error: null")),
    "a flag after a write that is checked": inJob(afterCheck(update("threads", "pinned: false"))),
  });
  itReports(RULE, {
    "but not with what the run has made": inJob(update("import_runs", 'status: "done", report: id')),
    "nor the state of another record": inJob(update("feeds", 'status: "closed", last_error: null')),
    "nor a link after a write that is checked": job(
      `${afterCheck(update("threads", "note_id: id"))}\n return { success: true };`,
      SUPABASE,
    ),
  });
});

describe("what is read before a model's call, and is not overwritten", () => {
  const RULE = "no-unversioned-decision";
  const HEAD = `${SUPABASE} import { generateText } from "ai";`;
  const replying = (table) => `${HEAD} export async function reply(id) {
    const { data: row } = await db.from("${table}").select().eq("id", id).single();
    if (!row.is_active) return;
    const { text } = await generateText({ model: "m", prompt: id });
    await fetch("https://chat.test/messages", { method: "POST", body: JSON.stringify({ to: row.id, text }) }); // <- acrossPause
  }`;
  const noting = (fields) => `${HEAD} export async function run(id) {
    const { data: routine } = await db.from("routines").select().eq("id", id).single();
    if (routine.status !== "active") return;
    const { text } = await generateText({ model: "m", prompt: routine.prompt });
    await db.from("routines").update({ ${fields} }).eq("id", id); // <- acrossPause
  }`;
  itReportsInStrictOnly(RULE, {
    "a switch in the settings": replying("bot_settings"),
    "a schedule whose last run is noted": noting("last_run_at: new Date(), last_result: text"),
  });
  itReports(RULE, {
    "unlike the state of a record": replying("contacts"),
    "or a schedule whose state is set": noting('last_run_at: new Date(), status: "active"'),
  });
});

describe("what a file holds", () => {
  const FS = `import { readFileSync, writeFileSync } from "node:fs";`;
  const status = (fields) => `${FS} interface State { ${fields} }
    export function save(state: State) {
      writeFileSync("state.json", JSON.stringify(state)); // <- inPlace
    }`;
  const keeper = (add, mark = "") => `${FS} export class TokenKeeper {
    byOwner = {};
    constructor(private path: string) { this.byOwner = JSON.parse(readFileSync(this.path, "utf8")); }
    keep(owner, note) {
      ${add}
      writeFileSync(this.path, JSON.stringify(this.byOwner));${mark}
    } }`;
  itReportsInStrictOnly("require-atomic-handoff", {
    "a few plain values": status("enabled: boolean; url: string | null"),
    "the same, untyped": `${FS} export function tell(isUp: boolean) {
      writeFileSync("state.json", JSON.stringify({ isUp, at: Date.now() })); // <- inPlace
    }`,
  });
  itReports("require-atomic-handoff", {
    "a list": status("enabled: boolean; urls: string[]"),
    "a place in some work": status("enabled: boolean; cursor: string"),
    "entries that are added one by one, under any name": keeper("this.byOwner[owner] = note;", " // <- inPlace"),
    "but not a value that is replaced whole": keeper("this.byOwner = note;"),
  });
});

describe("a request whose answer goes into a payment", () => {
  const paying = (to, mark) =>
    aiTool(
      `const reply = await fetch("https://bridge.test/withdraw", { method: "POST", body: id });${mark}
       const { address } = await reply.json();
       return await wallet.sendTransaction({ to: ${to}, value: 1n }); // <- noSlot`,
      'import { createWalletClient } from "viem"; const wallet = createWalletClient({});',
    ).replace("saveNote", "withdraw");
  itReports("require-idempotency-key", {
    "only prepares it": paying("address", ""),
    "unlike one beside it": paying("id", " // <- noSlot"),
  });
});

describe("an error in words, from a tool that is given its call's id first", () =>
  itReportsInStrictOnly("no-swallowed-failure", {
    "whose host has no flag for it": `export const add = (api) => api.registerTool({
      name: "save_note", description: "Saves a note.", parameters: {},
      async execute(_id, { id }) {
        try { await api.notes.save(id); return ${text("id")}; }
        catch (error) {
          return ${text("`Error: ${error.message}`")}; // <- caught
        }
      } });`,
  }));

describe("a message from a job that is not waited for, under a deadline", () => {
  const HEAD = `${RESEND} const mail = (id) => Promise.race([${MAIL}, new Promise((_, reject) => setTimeout(reject, 900))]);`;
  it("is not sent again, unless the job hears of the failure", () =>
    assert.deepEqual(
      ["await mail(id).catch(console.warn);", "await mail(id);"].map(
        (body) =>
          findings("no-abandoned-write", {
            "main.ts": job(body, 'import { mail } from "./mail.ts";'),
            "mail.ts": `${HEAD} export { mail };`,
          }).length,
      ),
      [0, 1],
    ));
});

describe("a request that a tool's service lets go", () => {
  const served = (rest, mark = "") =>
    aiTool(
      `return await collect(id);`,
      `import got from "got"; const ask = (id) => got.post("https://van.test/collections", { json: { id } }).json();
       async function collect(id) {
         ask(id).catch((error) => console.error(error));${mark}
         ${rest}
       }`,
    ).replace("saveNote", "collectCrates");
  itReports("no-dropped-action", {
    "where it is all the work": served("return { booked: true };", " // <- floating"),
    "but not beside other work": served(`return (await ${PUT}).json();`),
    "nor where the answer says so": served('return { state: "queued" };'),
  });
});

describe("a limit, beside a claim of something else", () =>
  itReports("no-check-then-act", {
    "is still raced": aiTool(
      `const { rows: [member] } = await pool.query("select credit from members where id = $1", [id]);
       if (member.credit < 5) return { ok: false };
       const { rowCount } = await pool.query("insert into desks (day) values ($1) on conflict do nothing", [id]);
       if (!rowCount) return { ok: false };
       await pool.query("update members set credit = credit - 5 where id = $1", [id]); // <- limit`,
      PG,
    ),
  }));

describe("a client that retries a POST for a list of statuses", () => {
  const booking = (more, mark = "") =>
    aiTool(
      `await api.post("bookings", { json: { id } });${mark}`,
      `import got from "got"; const api = got.extend({ retry: { methods: ["POST"], statusCodes: [429]${more} } });`,
    );
  itReports("no-unsafe-retry", {
    "also retries it after a broken connection": booking("", " // <- unsafe"),
    "unless those errors are listed too": booking(', errorCodes: ["ECONNREFUSED"]'),
  });
});

describe("a message that a route leaves running", () => {
  const routed = (mount, env, mark = "") => ({
    "src/route.ts": `${RESEND} import { Hono } from "hono"; const app = new Hono();
      async function tell(id) { return await ${MAIL}; }
      export default ${mount} => {
        tell(c.id).catch(console.error);${mark}
        return { ok: true };
      });`,
    "src/env.ts": `export interface Env { DB: ${env} }`,
    "package.json": "{}",
  });
  itReports("no-dropped-action", {
    "is lost on Workers": routed('app.post("/bookings", async (c)', "D1Database", " // <- floating"),
    "also under Nitro": routed("defineEventHandler(async (c)", "KVNamespace", " // <- floating"),
    "but not on a server": routed('app.post("/bookings", async (c)', "Pool"),
    "nor in a route of Node's own beside a Worker": routed('app.post("/bookings", async (c, res)', "D1Database"),
  });
});

describe("a list that a tool adds to, in a file whose path is given", () =>
  itReports("no-unversioned-decision", {
    "loses an entry": `import { tool } from "ai"; import { readFile, writeFile } from "node:fs/promises";
      const openShelf = (where) => ({
        loadAll: async () => JSON.parse(await readFile(where, "utf8")),
        saveAll: async (all) => await writeFile(where, JSON.stringify(all)),
      });
      export function toolAt(where) {
        const shelf = openShelf(where);
        return tool({ execute: async (entry) => {
          const all = await shelf.loadAll();
          await shelf.saveAll([...all, entry]); // <- readModifyWrite
        } });
      }`,
  }));
