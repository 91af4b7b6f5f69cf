import assert from "node:assert/strict";
import { STORE } from "../cli/command.ts";
import { openAi } from "./loops.ts";
import { assertHolds } from "./samples.ts";
import { agent, repairedWhole, withClients, worker } from "./whole.ts";

const PUT = 'await fetch(`https://api.shop.test/orders/${orderId}`, { method: "PUT", body: reason })';
const UPDATE = 'await supabase.from("orders").update({ reason }).eq("id", orderId);';
const SUPABASE = 'import { createClient } from "@supabase/supabase-js";\nconst supabase = createClient("u", "k");';
const DONE = "return { success: true, orderId };";

const repaired = (body, more = "", files = {}) =>
  repairedWhole({ ...withClients({ "agent.ts": agent(body, more) }), ...files });
const refusalsOf = ({ left }) => left.map(({ refusal }) => refusal).join();

describe("a new throw for a failed call", () => {
  it("is not held back by the making of a client", () => {
    const route = `${SUPABASE} const createSupabase = async () => supabase;
export async function DELETE({ orderId, reason }) {
  const supabase = await createSupabase();
  ${UPDATE}
  return Response.json({ success: true });
}`;
    assertHolds(repairedWhole({ "route.ts": route }).text, "if (error) throw new Error(");
  });

  const request = (body, clause = "catch (error)") =>
    repairedWhole({
      "route.ts": `${SUPABASE} import { generateText } from "ai";
export async function POST({ id, rows }) {
  try {
    ${body.join("\n    ")}
    return Response.json({ success: true });
  } ${clause} {
    return Response.json({ error: "Not saved" }, { status: 500 });
  }
}`,
    }).text;
  const removal = (table) => `await supabase.from("${table}").delete().eq("user_id", id);`;
  const insert = (table) => `await supabase.from("${table}").insert(rows);`;
  const throwsIn = (text) => text.match(/throw new Error/g)?.length ?? 0;

  it("goes to a request's own catch, for each step of removing or replacing records", () => {
    assert.equal(throwsIn(request([removal("devices"), removal("units"), removal("users")])), 3);
    assert.equal(throwsIn(request([removal("staff"), insert("staff")])), 2);
    assertHolds(request([insert("orders"), removal("carts")]), "console.error(`carts.delete failed");
  });

  it("goes to a catch that answers without its error, unless a model's answer would be lost", () => {
    const update = 'await supabase.from("shops").update({ rows }).eq("id", id);';
    assert.equal(throwsIn(request([update], "catch")), 1);
    assert.equal(throwsIn(request(['await generateText({ model: "m", prompt: id });', update], "catch")), 0);
  });

  it("is a log line where allSettled would swallow it", () => {
    const batch = (after) =>
      repairedWhole({
        "route.ts": `${SUPABASE}
async function close(orderId, reason) {\n  ${UPDATE.replace("{ reason }", '{ status: "closed" }')}\n  return true;\n}
export async function POST({ ids, secret }) {
  if (secret !== process.env.CRON_SECRET) return new Response(null, { status: 401 });
  const results = await Promise.allSettled(ids.map((id) => close(id, "done")));
  return Response.json({ ${after} });
}`,
      }).text;
    assertHolds(batch("closed: results.filter((one) => one.value).length"), "console.error(");
    assertHolds(batch("errors: results.flatMap((one) => one.reason?.message ?? [])"), "throw new Error(");
  });

  it("is a log line after a stored procedure has made the change", () => {
    const after = (name) =>
      request([`await supabase.rpc("${name}", { id }).throwOnError();`, insert("orders")], "catch");
    assert.deepEqual([throwsIn(after("get_cart")), throwsIn(after("charge_cart"))], [1, 0]);
  });

  it("goes to the catch by which a helper says that it did not send, whatever its callers did before", () => {
    const { text } = repairedWhole(
      withClients({
        "invite.ts": `export async function sendInvite(to) {
  try {
    await resend.emails.send({ to, subject: "Join" });
    return { sent: true };
  } catch (error) {
    console.error(error);
    return { sent: false };
  }
}
export async function invite(to) {
  await slack.chat.postMessage({ channel: "#team", text: to });
  return await sendInvite(to);
}`,
      }),
    );
    assertHolds(text, "if (error) throw new Error(");
  });

  it("is refused for the copy of a message that went out, and where allSettled would swallow it", () => {
    const mail = (to) =>
      `await fetch("https://api.resend.com/emails", { method: "POST", body: JSON.stringify({ to: ${to} }) });`;
    const told = (body) =>
      repairedWhole({ "tell.ts": `export async function tell(user, users) {\n${body}\nreturn { success: true };\n}` });
    assert.equal(throwsIn(told(mail("user")).text), 1);
    for (const body of [
      `const sent = ${mail('"team"')}\nif (!sent.ok) return { success: false };\n${mail("user")}`,
      `await Promise.allSettled(users.map(async (one) => { ${mail("one")} }));`,
    ]) {
      const { changed, left } = told(body);
      assert.deepEqual([changed, left.length], [{}, 1]);
    }
  });

  it("is refused in a tool whose own loop catches nothing", () => {
    const tools = `${SUPABASE}
export async function executeTool(name, { orderId, reason }) {
  if (name === "update_order") {\n    ${UPDATE}\n    return JSON.stringify({ success: true });\n  }
}`;
    const run = "content = await executeTool(call.function.name, JSON.parse(call.function.arguments));";
    const looped = (code) => repairedWhole({ "tools.ts": tools, "agent.ts": openAi(`let content; ${code}`) });
    assert.match(refusalsOf(looped(run)), /a throw ends the whole run/);
    assertHolds(looped(`try { ${run} } catch (error) { content = String(error); }`).text, "throw new Error(");
  });

  it("is a returned failure, in a function that returns its others", () => {
    const saving = (reason) =>
      repairedWhole({
        "orders.ts": `${SUPABASE}
export async function updateOrder(orderId, reason) {
  const { error: unknown } = await supabase.from("orders").select("id").eq("id", orderId).single();
  if (unknown) return { ok: false, error: ${reason} };
  ${UPDATE}
  return { ok: true };
}`,
      }).text;
    assertHolds(saving("unknown.message"), "if (error) return { ok: false, error: error.message };");
    assertHolds(
      saving('"No such order."'),
      `  if (error) {
    console.error(\`orders.update failed for \${orderId}: \${error.message}\`);
    return { ok: false, error: "The change could not be made." };
  }\n`,
    );
    assertHolds(saving('"not_found"'), "if (error) throw");
  });

  const closing = (refusal, before = "") =>
    repairedWhole({
      "route.ts": `${SUPABASE}
export async function POST(request, res) {
  const { orderId, reason } = await request.json();
  if (!reason) return ${refusal};
  ${before}
  ${UPDATE.replace("{ reason }", '{ status: "closed" }')}
  return Response.json({ ok: true });
}`,
    }).text;
  const REFUSAL = 'Response.json(\n{ error: "No reason given" },\n{ status: 400 },\n)';
  const FAILED = 'return Response.json({ error: "The change could not be made." }, { status: 500 });';

  it("is a route's own kind of answer, as the server's fault", () => {
    assertHolds(closing(REFUSAL), FAILED);
    assertHolds(closing("Response.json({ error: parsed.error.message }, { status: 400 })"), FAILED);
    assertHolds(closing("Response.json({ error: cause.message }, { status: 400 })"), "{ error: error.message }");
    assertHolds(closing('res.status(400).json({ error: "No reason given" })'), "return res.status(500).json({");
    assertHolds(closing('{ ok: false, url: request.url, error: "No reason" }'), 'url: request.url, error: "The change');
    for (const other of ['field: "reason"', "orderId"])
      assertHolds(closing(`Response.json({ ${other}, error: "No reason" }, { status: 400 })`), "if (error) throw");
  });

  it("is that answer after changes that can be made again, but a log line after a new row", () => {
    assertHolds(closing(REFUSAL, 'await supabase.from("jobs").update({ reason }).throwOnError();'), FAILED);
    assert.doesNotMatch(closing(REFUSAL, 'await supabase.from("refunds").insert({ reason }).throwOnError();'), /500/);
  });

  it("is logged by the program's own logger, where the file only warns with it", () => {
    const { text } = repairedWhole({
      "orders.ts": `${SUPABASE} import { logger } from "some-logger";
export const complain = () => logger.warn("Slow");
export async function updateOrder(orderId, reason) {
  ${UPDATE}
}
setInterval(async () => { await updateOrder("1", "a"); }, 1000);`,
    });
    assertHolds(text, "if (error) logger.warn(");
  });

  it("is logged by the program's own logger only if a text is all that it needs", () => {
    const withLogger = (more) =>
      repairedWhole({
        "log.ts": `export const logger = { error(text: string, ${more}: unknown) { console.log(text, cause); } };`,
        "orders.ts": `${SUPABASE} import { logger } from "./log.ts";
export const complain = (cause) => logger.error("Failed", cause);
export async function updateOrder(orderId, reason) {
  ${UPDATE}
}
setInterval(async () => { await updateOrder("1", "a"); }, 1000);`,
      }).text;
    assertHolds(withLogger("cause?"), "if (error) logger.error(");
    assertHolds(withLogger("cause"), "if (error) console.error(");
  });

  it("is a log line under a page that catches nothing", () => {
    const under = (click) =>
      repairedWhole({
        "orders.ts": `${SUPABASE}\nexport async function updateOrder(orderId, reason) {\n  ${UPDATE}\n}`,
        "page.tsx": `import { updateOrder } from "./orders.ts";\nexport const Page = () => <button onClick={async () => { ${click} }} />;`,
      }).text;
    assertHolds(under('await updateOrder("1", "a"); close();'), "if (error) console.error(");
    assertHolds(under('try { await updateOrder("1", "a"); } catch { warn(); }'), "if (error) throw");
  });

  it("does not replace a log while a catch would only log it again", () => {
    const under = (comment) =>
      repairedWhole({
        "worker.ts": worker(`try {
    const response = await fetch("https://api.shop.test/orders/" + job.data.id, { method: "PUT" });
    if (!response.ok) { console.error("Refused"); return; }
  } catch (error) { ${comment}console.error(error); }`),
      });
    assertHolds(under("").text, "throw new Error(", "throw error");
    assert.match(refusalsOf(under("/* Best effort. */ ")), /would only log the throw/);
  });

  it("is not written where a listener would let it end the process", () => {
    const bot = (listener) => `async function tell(text) {
  await fetch("https://api.telegram.org/bot1/sendMessage", { method: "POST", body: text });
}
socket.on("message", async (text) => { ${listener} });`;
    assert.match(refusalsOf(repairedWhole({ "bot.ts": bot("await tell(text);") })), /would end the process/);
    const caught = "try { await tell(text); } catch (error) { console.error(error); }";
    assertHolds(repairedWhole({ "bot.ts": bot(caught) }).text, "if (!response.ok) throw");
  });

  describe("in a helper of another file", () => {
    const through = (more, method = "PUT") =>
      repaired(`await sendSms(reason);\n${DONE}`, `import { sendSms } from "./sms.ts";\n${more}`, {
        "sms.ts": `export async function sendSms(body) { await fetch("https://sms.test/outbox/1", { method: "${method}", body }); }`,
      });

    it("is written there, and says that other callers get it", () => {
      const { changed, risks } = through("export const remind = async (text) => { await sendSms(text); };");
      assertHolds(changed["sms.ts"], "if (!response.ok) throw new Error(");
      assert.match(risks, /throws for its other callers too/);
    });

    it("is not written where another caller would end the process", () => {
      const result = through("setInterval(async () => { await sendSms('Alive'); }, 1000);");
      assert.doesNotMatch(result.changed["sms.ts"] ?? "", /throw/);
      assert.match(refusalsOf(result), /a caller that has already acted, or that does not wait/);
    });

    it("is not written there either once the call is a step", () => {
      const { changed } = through("export const ping = () => { void sendSms('Alive'); };", "POST");
      assertHolds(changed["sms.ts"], "guardStep(");
      assert.doesNotMatch(changed["sms.ts"], /throw/);
    });
  });

  describe("in the `catch` of a helper in another file", () => {
    const PAGE = `export async function page(text) {
  try { await fetch("https://pager.test/alarm", { method: "PUT", body: text }); } catch (error) { console.error(error); }
}`;
    const through = (more) =>
      repaired("await page(reason);\nreturn { paged: orderId };", `import { page } from "./page.ts";\n${more}`, {
        "page.ts": PAGE,
      });

    it("is written where the tool is its one caller", () => {
      assertHolds(through("").changed["page.ts"], "{ cause: error }");
    });

    it("is left to the user where it has others", () => {
      const result = through("export const ping = async () => { await page('Alive'); };");
      assert.doesNotMatch(result.changed["page.ts"] ?? "", /cause: error/);
      assert.match(refusalsOf(result), /count on the helper never throwing/);
    });
  });

  it("comes after the logs and the clean-up that follow the call", () => {
    const helper = `async function put(orderId, reason, client) {
  const reply = ${PUT};
  const words = await reply.text();
  console.log(words);
  await client.close();
}`;
    const { text } = repaired(`await put(orderId, reason, open());\n${DONE}`, helper);
    assertHolds(text, "await client.close(); if (!reply.ok) throw new Error(");
  });

  it("comes before a log that takes success for granted", () => {
    assertHolds(repaired(`${UPDATE}\nconsole.log("Saved");\n${DONE}`, SUPABASE).text, '`); console.log("Saved");');
  });

  it("is not made for a write that only goes with the work", () => {
    const first =
      'const { error } = await supabase.from("orders").update({ cents }).eq("id", orderId);\nif (error) throw error;';
    const note = 'await supabase.from("receipts").insert({ orderId });';
    assert.match(refusalsOf(repaired(`${first}\n${note}\n${DONE}`, SUPABASE)), /already happened/);
    const caching = `${SUPABASE}\nexport async function getReason(orderId) {
  try { const reason = await look(orderId);\n${UPDATE}\nreturn reason; } catch { return oldCopy(orderId); } }`;
    assertHolds(repairedWhole({ "reasons.ts": caching }).text, "if (error) console.error(");
  });

  it("is refused for a mail that the other recipients got", () => {
    const mailer = 'import nodemailer from "nodemailer"; const mailer = nodemailer.createTransport({});';
    const result = repaired(`await mailer.sendMail({ to: orderId, cc: reason });\n${DONE}`, mailer);
    assert.doesNotMatch(result.text, /rejected/);
    assert.match(refusalsOf(result), /other recipients got the mail/);
  });

  it("gives way to a log where it would lose what was read under the same catch", () => {
    const looking = (first) =>
      repairedWhole({
        "reasons.ts": `${SUPABASE}\nexport async function lookUpReason(orderId, reason) {
  try {\n${first}\n${UPDATE}\nreturn reason; } catch (cause) { console.warn(cause); } }`,
      }).text;
    assertHolds(looking('reason = await (await fetch("https://a.test/reason")).text();'), "if (error) console.error(");
    assertHolds(looking(""), "if (error) throw");
  });

  it("gives way to a log for old rows that are put right before the work", () => {
    const sweeping = (filter) =>
      repairedWhole({
        "route.ts": `${SUPABASE}\nexport async function GET({ orderId, reason }) {
  try {
  await supabase.from("orders").update({ status: "cancelled" })${filter};
  await supabase.from("orders").update({ reason }).eq("id", orderId).throwOnError();
  return Response.json({ success: true });
  } catch (cause) { return Response.json({ error: String(cause) }, { status: 500 }); }\n}`,
      }).text;
    assertHolds(sweeping('.lt("started_at", reason)'), "if (error) console.error(");
    assertHolds(sweeping('.eq("id", orderId)'), "if (error) throw");
  });

  it("leaves a count of earlier work as it was, where it gives way to a log", () => {
    const { text } = repairedWhole({
      "route.ts": `${SUPABASE}\nexport async function GET({ orders }) {
  let sent = 0;
  for (const { orderId } of orders) {
    await sendReminder(orderId);
    ${UPDATE.replace("{ reason }", "{ reminded: true }")}
    sent++;
  }
  return Response.json({ success: true, sent });\n}`,
    });
    assertHolds(text, "${error.message}`); sent++;");
  });

  it("is made for a last change of state before a success, where a catch answers for a failure", () => {
    const route = `${SUPABASE}\nexport async function GET({ orderId, reason }) {
  try {\nawait supabase.from("people").delete().eq("id", orderId).throwOnError();\n${UPDATE.replace("{ reason }", "{ status: reason }")}\nreturn Response.json({ success: true });
  } catch (error) { return Response.json({}, { status: 400 }); } }`;
    assertHolds(repairedWhole({ "route.ts": route }).text, "if (error) throw new Error(");
  });

  it("names no one caller's address in a helper, and keeps the error that another caller reads", () => {
    const helper =
      'async function api(path) {\nconst reply = await fetch(`https://api.shop.test${path}`, { method: "DELETE" });\nreturn reply.json();\n}';
    const body = `await api("/orders/last");\n${DONE}`;
    assertHolds(repaired(body, helper).text, "throw new Error(`DELETE request answered");
    const other = `${helper}\nexport async function why() { const data = await api("/x"); return data.error; }`;
    assert.match(refusalsOf(repaired(body, other)), /read the error/);
  });

  it("is refused where it would skip a later clean-up, unless that runs anyway", () => {
    const work = `${UPDATE}\nawait think();`;
    const skipping = repaired(`const line = open();\n${work}\nline.close();\n${DONE}`, SUPABASE);
    assert.match(refusalsOf(skipping), /skip the clean-up/);
    const closing = repaired(`const line = open();\ntry {\n${work}\n} finally { line.close(); }\n${DONE}`, SUPABASE);
    assertHolds(closing.text, "if (error) throw new Error(");
  });

  it("is refused where the code would then send again", () => {
    const post = PUT.replace('"PUT"', '"POST"');
    const body = `for (let tries = 0; tries < 3; tries++) { try { ${post};\n${DONE} } catch { continue; } }\nthrow new Error("No");`;
    const result = repaired(body);
    assert.doesNotMatch(result.text, /\.ok\)/);
    assert.match(refusalsOf(result), /would have the code send it again/);
  });

  it("stays inside a tool of the AI SDK 4, where it would end the run", () => {
    const on = (version, body) =>
      repaired(body, SUPABASE, { "node_modules/ai/package.json": JSON.stringify({ version }) });
    assert.match(refusalsOf(on("4.3.0", `${UPDATE}\n${DONE}`)), /ends the whole run/);
    const caught = `try {\n${UPDATE}\n${DONE} } catch (failure) { return { success: false, error: failure.message }; }`;
    for (const { text } of [on("4.3.0", caught), on("5.0.0", `${UPDATE}\n${DONE}`)])
      assertHolds(text, "if (error) throw");
  });

  it("gives way to a log in a batch, but not where a delete follows", () => {
    const batch = (more) => ({
      "app/api/merge/route.ts": `${SUPABASE}\nexport async function POST(request) { try { for (const { orderId, reason } of await request.json()) {\n${UPDATE}\n${more} } } catch (failure) { return report(failure); } }`,
    });
    assertHolds(repairedWhole(batch("")).text, "if (error) console.error(");
    assert.match(
      refusalsOf(repairedWhole(batch('await supabase.from("copies").delete().eq("id", orderId);'))),
      /goes on to delete/,
    );
  });

  it("is unsafe for a mail with no key, which a model would send again after a lost reply", () => {
    const body = `await resend.emails.send({ from: "a@shop.test", to: orderId, subject: "News", text: reason });\n${DONE}`;
    const files = { ...withClients({ "agent.ts": agent(body) }), "store.ts": "" };
    assert.deepEqual(repairedWhole(files, false).changed, {});
    assertHolds(
      repairedWhole({ ...files, "store.ts": STORE }, false).text,
      "guardStep(",
      "if (error) throw new Error(",
    );
  });

  it("does not call a tool's work failed for a row that only records it", () => {
    const body = `try {
  const { error } = await supabase.from("visits").insert({ orderId });
  if (error) return { error: error.message };
  await supabase.from("timeline").insert({ orderId, reason });
  ${DONE}
} catch (failure) { return { error: String(failure) }; }`;
    assert.doesNotMatch(repaired(body, SUPABASE).text, /timeline\.insert failed/);
  });

  it("is a log line for an optional row on the way to a message", () => {
    const text = request([
      `if (rows.length > 0) {\n${insert("contacts")}\n}`,
      'await fetch("https://api.resend.com/emails", { method: "POST", body: id }).then((reply) => reply.ok);',
    ]);
    assertHolds(text, "console.error(`contacts.insert failed");
  });

  it("is the function's own failure, where that falls back on a text or is a lone error", () => {
    const action = (failure) =>
      repairedWhole({
        "actions.ts": `${SUPABASE}
export async function move(orderId, reason) {
  const { data, error } = await supabase.from("orders").select().eq("id", orderId);
  if (error || !data) return ${failure};
  ${UPDATE}
  return { ok: true };
}`,
      }).text;
    assertHolds(action('{ ok: false, error: error?.message ?? "gone" }'), "{ ok: false, error: updateError.message }");
    assertHolds(action('{ error: error?.message ?? "gone" }'), "return { error: updateError.message }");
  });

  it("is refused where it would leave a session open for good", () => {
    const body = `try { await stripe.refunds.create({ charge: orderId }, { idempotencyKey: orderId }); } catch {}\nsession = null;\n${DONE}`;
    assert.match(refusalsOf(repaired(body, "let session;")), /skip the clean-up/);
  });

  it("names its variable after the call where the usual name is taken", () => {
    const body = `const { error } = await look();\nif (error) throw error;\n${UPDATE}\n${DONE}`;
    assertHolds(repaired(body, SUPABASE).text, "const { error: updateError } =");
  });
});

describe("the flag for a failure", () => {
  it("goes once into the helper that words a file's errors", () => {
    const tool = (name) =>
      `server.registerTool("${name}", {}, async ({ orderId, reason }) => { try { const reply = ${PUT}; return { isError: !reply.ok, content: [await reply.json()] }; } catch (error) { return formatError(error); } });`;
    const { text, left } = repairedWhole({
      "server.ts": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
const server = new McpServer({ name: "shop" });
const formatError = (error) => ({ content: [{ type: "text", text: "Error: " + error.message }] });
${tool("a")}\n${tool("b")}`,
    });
    assert.deepEqual([text.match(/isError: true/g), left], [["isError: true"], []]);
    assertHolds(text, "error.message }], isError: true }");
  });
});

describe("an unread error beside one that its function checks", () => {
  const action = (body) =>
    repairedWhole({
      "actions.ts": `${SUPABASE}\nexport async function createView(view, id) {\n  ${body}\n  return { ok: true };\n}`,
    }).text;
  const CLEAR =
    'if (view.isDefault) {\n    await supabase.from("views").update({ is_default: false }).eq("owner", id);\n  }';
  const insert = (table) => `const { data, error } = await supabase.from("${table}").insert(view).select().single();
  if (error) return { ok: false, error: error.message };`;

  it("ends the function too, where it makes room for that write", () =>
    assertHolds(
      action(`${CLEAR}\n  ${insert("views")}`),
      "if (updateError) return { ok: false, error: updateError.message }",
    ));

  it("or ties up what that write has made", () => {
    const link = 'await supabase.from("boards").update({ view_id: data.id }).eq("id", id);';
    assertHolds(action(`${insert("views")}\n  ${link}`), "if (updateError) return { ok: false");
  });
});

describe("an unread error in a page's event handler", () => {
  const page = (rest) =>
    repairedWhole({
      "List.tsx": `${SUPABASE} import { toast } from "sonner";
export async function deleteBlock(id) {
  await supabase.from("blocks").delete().eq("id", id);
  toast.success("Gone");${rest}
}`,
    }).text;

  it("is shown as its success is", () => assertHolds(page(""), "toast.error(error.message);\n    return;"));
  it("unless a return would leave the page waiting", () =>
    assert.doesNotMatch(page("\n  setBusy(false);"), /toast\.error/));
});
