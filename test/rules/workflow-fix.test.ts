import assert from "node:assert/strict";
import { assertHolds } from "./samples.ts";
import { agent, repairedWhole, withClients, worker } from "./whole.ts";

const REFUND = "const { id } = await stripe.refunds.create({ charge: orderId, amount: cents, metadata: { reason } });";
const JOB = "guardJob([job.queueQualifiedName, job.id, job.timestamp],";
const repaired = (files, unsafe?) => repairedWhole(withClients(files), unsafe);

function cured(files, unsafe?) {
  const result = repaired(files, unsafe);
  assert.deepEqual(
    result.left.map(({ message }) => message),
    [],
  );
  return result;
}

function refused(files, reason) {
  const { changed, left } = repaired(files);
  assert.deepEqual(changed, {});
  assert.match(left.map(({ refusal }) => refusal).join(), reason);
}

function stepless(files, reason) {
  const { text, left } = repaired(files);
  assert.doesNotMatch(text, /guardStep/);
  assert.match(left.map(({ refusal }) => refusal).join(), reason);
}

describe("the whole repair of a tool", () => {
  it("is safe with a key: a step, the adapter, the turn and the store", () => {
    const { text } = cured({ "agent.ts": agent(`${REFUND}\nreturn { id };`) }, false);
    assertHolds(
      text,
      '{ action: "refunds.create", params: { orderId, cents }, keyed: true }',
      "metadata: { reason } }, { idempotencyKey })",
      "guardTools({ act }, { owner: [userId], turn: messageId })",
      'import "./store.ts";',
    );
  });

  it("is unsafe with no key, and makes a step of the program's own row too", () => {
    const body = `const { rows } = await pool.query("insert into tickets (order_id) values ($1) returning id", [orderId]);
    await slack.chat.postMessage({ channel: "#help", text: reason });
    return { ticketId: rows[0].id };`;
    const files = { "agent.ts": agent(body, "", "openTicket") };
    assert.deepEqual(repaired(files, false).changed, {});
    const { text, risks } = cured(files);
    assertHolds(text, 'params: { orderId }, ifUnknown: "retry" }', 'guardStep({ action: "chat.postMessage"');
    assert.match(risks, /`chat.postMessage` is sent with no key/);
  });

  it("leaves out of a step's params an id that a service gives anew on each try", () => {
    const swap = `async function swap(walletId: string) {
      const { quoteId } = await (await fetch("https://dex.test/quote?wallet=" + walletId)).json();
      const { id } = await stripe.transfers.create({ amount: 5, currency: "usd", destination: "a", transfer_group: quoteId });
      return { id };
    }`;
    assertHolds(cured({ "agent.ts": agent("return await swap(orderId);", swap) }).text, "params: { walletId }, keyed");
    const own = `const { rows: [{ chargeId }] } = await pool.query("select charge_id from orders where id = $1", [orderId]);
    const { id } = await stripe.refunds.create({ charge: chargeId });
    return { id };`;
    assertHolds(cured({ "agent.ts": agent(own) }).text, "params: { chargeId }, keyed");
  });

  it("makes a step inside a lock or a tracer that runs its callback once, and not in a helper that may not", () => {
    const inside = (helper) => ({
      "agent.ts": agent(`return await around(async () => { ${REFUND} return { id }; });`, helper),
    });
    const lock =
      "let last = Promise.resolve();\nfunction around(work) { const mine = last.then(work, work); last = mine.catch(() => {}); return mine; }";
    const tracer = `import { AsyncLocalStorage } from "node:async_hooks";\nconst spans = new AsyncLocalStorage();
      async function around(work) { if (!process.env.TRACE) return work(); return spans.run({}, async () => await work()); }`;
    const mutex = `import { Mutex } from "async-mutex";\nconst mutex = new Mutex();\nconst around = (work) => mutex.runExclusive(work);`;
    for (const helper of [lock, tracer, mutex]) assertHolds(cured(inside(helper)).text, "guardStep(");
    for (const helper of [
      "const around = (work) => shards.map(() => work());",
      "const around = (work) => both(work, work);",
    ])
      stepless(inside(helper), /Two turns/);
  });

  it("puts the key in place of an `undefined` that holds its place, and shows no bank account", () => {
    const body = `const iban = reason;
    await stripe.refunds.create({ charge: orderId, metadata: { iban } }, { idempotencyKey: undefined });
    return { orderId };`;
    const { text } = repaired({ "agent.ts": agent(body) });
    assertHolds(text, "params: { orderId }");
    assert.doesNotMatch(text, /undefined/);
  });

  it("spells the store's import as files are found, which a workspace's package does not show", () => {
    const importOf = (dependencies) =>
      /import "(.*store.*)"/.exec(
        repairedWhole({
          "package.json": JSON.stringify({
            private: true,
            workspaces: ["packages/*"],
            dependencies: { "surefoot-runtime": "file:runtime.tgz", "@shop/pay": "*", ...dependencies },
          }),
          "packages/pay/package.json": '{ "name": "@shop/pay", "main": "index.ts" }',
          "packages/pay/index.ts": 'import Stripe from "stripe";\nexport const stripe = new Stripe("k");',
          "agent.ts": agent(`${REFUND}\nreturn { id };`, 'import { stripe } from "@shop/pay";'),
        }).text,
      )?.[1];
    assert.deepEqual([importOf({}), importOf({ next: "15" })], ["./store.js", "./store"]);
  });

  it("is refused for the row that only goes with a message, which is out of sight", () => {
    const row = 'await pool.query("insert into voice_calls (order_id) values ($1)", [orderId]);';
    const calling = (after) => ({
      "agent.ts": agent(`${row}\n${after}\nreturn { orderId };`, 'import acme from "acme";', "send_voice_call"),
    });
    cured(calling(""));
    refused(calling("await acme.phone.outbound({ orderId });"), /Wrap the call that acts/);
  });

  it("is refused in a function that Deno runs by itself, which could not load the runtime", () => {
    const code = `import Stripe from "npm:stripe";\nconst stripe = new Stripe("k");\n${agent(`${REFUND} return { id };`)}`;
    const { changed, left } = repairedWhole({ "supabase/functions/bot/index.ts": code });
    assert.deepEqual(changed, {});
    assert.match(left[0].refusal, /deployed by itself, on Deno/);
  });

  it("asks for a store, where that is all that a helper's step lacks", () => {
    const mail = `import { slack } from "./clients.ts";
export async function tell(channel) {
  const { user } = await slack.users.info({ user: channel });
  await slack.chat.postMessage({ channel, text: user.name });
}`;
    const files = withClients({
      "agent.ts": agent("await tell(orderId); return { ok: true };", 'import { tell } from "./tell.ts";', "notify"),
    });
    const { left } = repairedWhole({ ...files, "tell.ts": mail, "store.ts": "" });
    assert.match(left[0].refusal, /has no store/);
    assert.deepEqual(repairedWhole({ ...files, "tell.ts": mail }).left, []);
  });

  it("finds the tools where a helper makes the agent from its options", () => {
    const { changed } = cured({
      "make.ts": `import { Agent } from "@mastra/core/agent";\nexport const make = (given) => new Agent({ model: "m", ...given });`,
      "agent.ts": `import { createTool } from "@mastra/core/tools";
import { make } from "./make.ts";
const refund = createTool({ id: "refund", execute: async ({ orderId, cents, reason }) => { ${REFUND} return { id }; } });
export const support = make({ tools: { refund } });`,
    });
    assertHolds(changed["agent.ts"], "make({ tools: guardTools({ refund }) })");
  });

  it("guards an MCP server where it is made, for the tools that need it", () => {
    const tool = (name) =>
      `server.registerTool("${name}", {}, async ({ orderId, cents, reason }) => { ${REFUND} return reply({ id }); });`;
    const { text, risks } = cured({
      "server.ts": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
const server = new McpServer({ name: "shop" });
${tool("refund")}\n${tool("refund_part")}`,
    });
    assertHolds(text, 'guardTools(new McpServer({ name: "shop" }), { only: ["refund", "refund_part"] })');
    assert.match(risks, /`repeat: true`/);
  });

  it("does not hold a retry back for an error that a helper throws before it sends", () => {
    const api = `export async function post(path, body) {
  const token = await signIn();
  const response = await fetch("https://api.shop.test" + path, { method: "POST", headers: { token }, body: JSON.stringify(body) });
  if (!response.ok) throw new Error("Refused");
  return response.json();
}`;
    const body = 'return await post("/refunds", { orderId, cents });';
    const { changed } = cured({ "api.ts": api, "agent.ts": agent(body, 'import { post } from "./api.ts";') });
    assertHolds(changed["agent.ts"], "notApplied: unlessInDoubt");
    assertHolds(changed["api.ts"], 'Object.assign(new Error("Refused"), { status: response.status })');
  });

  it("goes around a helper that rewords its errors, but not around one that returns them", () => {
    const api = (ending) => `export async function post(path, body) {
  try {
    const response = await fetch("https://api.shop.test" + path, { method: "POST", body: JSON.stringify(body) });
    if (!response.ok) throw new Error("HTTP " + response.status);
    return await response.json();
  } catch (error) { ${ending} }
}`;
    const tool = agent('return await post("/refunds", { orderId, cents });', 'import { post } from "./api.ts";');
    const rewording = cured({ "api.ts": api('throw new Error("The shop: " + error.message);'), "agent.ts": tool });
    assertHolds(rewording.text, "notApplied: unlessInDoubt");
    refused({ "api.ts": api("return { ok: false };"), "agent.ts": tool }, /hides how the request failed/);
  });

  it("keeps the new id of a row, which later code uses, for the retry", () => {
    for (const fresh of ["crypto.randomUUID()", "generateId()"]) {
      const body = `const rowId = ${fresh};
    await save(rowId);
    ${REFUND}
    return { id, rowId };`;
      const save = 'const save = (id) => pool.query("insert into tickets (ref, state) values ($1, 1)", [id]);';
      const { text, left } = repaired({ "agent.ts": agent(body, save) });
      assertHolds(text, `rowId = await guardStep({ action: "make rowId", ifUnknown: "retry" }, () => ${fresh}`);
      assert.match(text, /INSERT tickets/);
      assert.deepEqual(left, []);
    }
  });

  it("makes no step of a message with a new token that other code keeps", () => {
    const body = `const token = crypto.randomUUID();
    pending.set(token, orderId);
    await slack.chat.postMessage({ channel: "#help", text: token });`;
    refused({ "agent.ts": agent(body, "const pending = new Map();", "sendMessage") }, /new value that other code uses/);
  });

  it("makes no step of an upload to an address that was made for this try", () => {
    const body = `const { upload_url } = await slack.files.getUploadURLExternal({ filename: orderId });
    await fetch(upload_url, { method: "POST", body: reason });`;
    stepless({ "agent.ts": agent(body, "", "sendMessage") }, /new value that other code uses/);
  });

  it("does not guard a notice in place of a payment that is out of sight", () => {
    const body = `await venue.publishIntent({ orderId, cents });
    await venue.submitDepositTx({ orderId });`;
    const head = 'import { Venue } from "venue-sdk"; const venue = new Venue();';
    stepless({ "agent.ts": agent(body, head, "withdraw") }, /Only the tool's name says/);
  });

  it("makes no step of a helper in which no effect is seen", () => {
    const head = "async function sendSms(text) { return { ok: await browser.click(text) }; }";
    stepless({ "agent.ts": agent("return await sendSms(reason);", head, "sendSms2") }, /Only the tool's name says/);
  });

  it("guards no tools for a turn that is retried and has no id", () => {
    const text = agent('await slack.chat.postMessage({ channel: "#a", text: reason });').replace(
      /export async function POST[^]*/,
      `export async function ask(prompt) {
  for (const model of ["a", "b"]) {
    try { return await generateText({ model, prompt, tools: { act } }); } catch (error) { console.error(error); }
  }
}`,
    );
    stepless({ "agent.ts": text }, /no id shows that its attempts are one/);
  });

  it("leaves room for a second read before a step, and for a wait under a lock", () => {
    const body = `const { rows } = await pool.query("select * from requests where id = $1", [job.data.id]);
  if (rows[0].status !== "open") return;
  const { text } = await generateText({ model: "m", prompt: rows[0].message });
  if (text !== "yes") return;
  await stripe.refunds.create({ charge: rows[0].charge, amount: rows[0].cents });
  await slack.chat.postMessage({ channel: "#refunds", text: job.data.id });`;
    assertHolds(
      cured({ "worker.ts": worker(body, 'import { generateText } from "ai";') }).text,
      "guardDecision(",
      "guardStep(",
    );
    const locked = `await withLock(job.data.id, async () => { slack.chat.postMessage({ channel: "#a", text: "b" }); });`;
    const head = 'import { withLock } from "surefoot-runtime";';
    assertHolds(repaired({ "worker.ts": worker(locked, head) }).text, "async () => { await ");
  });

  it("goes into a callback that the program's own helper calls once, and into no other", () => {
    const through = (helper) => ({
      "agent.ts": agent(`return await tidily(async () => { ${REFUND} return { id }; });`, helper),
    });
    const once = "async function attempt(work) { try { return await work(); } catch (error) { throw wrap(error); } }";
    for (const helper of [`${once}\nconst tidily = attempt;`, `${once}\nconst tidily = (work) => attempt(work);`])
      assertHolds(cured(through(helper)).text, "const { id } = await guardStep(");
    for (const body of ["for (const shop of shops) await work(shop);", "await work(); await work();"])
      refused(through(`async function tidily(work) { ${body} }`), /cannot be told apart/);
  });

  it("also makes a step of the same effect in a `catch`, which is its fallback", () => {
    const post = (channel) => `return await slack.chat.postMessage({ channel: "${channel}", text: reason });`;
    const { text } = cured({ "agent.ts": agent(`try { ${post("#a")} } catch { ${post("#b")} }`) });
    assert.equal(text.match(/await guardStep\(/g).length, 2);
  });

  const SHARED_KEY = `export const refundOnce = (charge) =>
  stripe.refunds.create({ charge }, { idempotencyKey: crypto.randomUUID() });`;

  it("adds one adapter, however many tools reach the helper that it mends", () => {
    const uses = 'import { refundOnce } from "./pay.ts";';
    const run = "async ({ orderId }) => ({ id: (await refundOnce(orderId)).id })";
    const onServer = `${uses}\nimport { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
const server = new McpServer({ name: "shop" });
server.registerTool("a", {}, ${run});\nserver.registerTool("b", {}, ${run});`;
    const inSet = `${uses}\nimport { generateText, tool } from "ai";
const tools = { a: tool({ execute: ${run} }), b: tool({ execute: ${run} }) };
export const answer = (prompt) => generateText({ model: "m", prompt, tools });`;
    const [server, set] = [onServer, inSet].map((code) => cured({ "pay.ts": SHARED_KEY, "agent.ts": code }).text);
    assertHolds(server, '= guardTools(new McpServer({ name: "shop" }), { only: ["a", "b"] });');
    assertHolds(set, "prompt, tools: guardTools(tools) })");
  });

  it("gives no turn to a call that pumps a queue of other turns", () => {
    const { text, left } = repaired({
      "agent.ts": `import { generateText, tool } from "ai";
const refund = tool({ execute: async ({ orderId, cents, reason }) => { ${REFUND} return { id }; } });
const waiting = [];
const answer = (prompt) => generateText({ model: "m", prompt, tools: { refund } });
async function drain() { while (waiting.length > 0) await answer(waiting.shift()); }
export async function POST(request) {
  const { userId, messageId, prompt } = await request.json();
  waiting.push(prompt);
  await drain();
}`,
    });
    assertHolds(text, "guardTools({ refund })");
    assert.doesNotMatch(text, /withTurn/);
    assert.deepEqual(
      left.map(({ ruleId }) => ruleId),
      ["surefoot/require-intent-scope"],
    );
  });

  it("gives no status to an error that a body tells of, and guesses at those of a client's hooks", () => {
    const api = `export async function post(path, body) {
  const response = await fetch("https://api.shop.test" + path, { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw new Error("Down");
  const data = await response.json();
  if (data.error) throw new Error(data.error);
  return data;
}`;
    const tool = agent('return await post("/refunds", { orderId, cents });', 'import { post } from "./api.ts";');
    const { text } = cured({ "api.ts": api, "agent.ts": tool });
    assertHolds(text, 'assign(new Error("Down")', "throw new Error(data.error);", "notApplied: unlessInDoubt");
    const hooked = `import axios from "axios";
const http = axios.create();
http.interceptors.request.use(signed);
export const post = async (path, body) => (await http.post(path, body)).data;`;
    assertHolds(cured({ "api.ts": hooked, "agent.ts": tool }).text, "notApplied: unlessInDoubt");
  });

  it("is refused where a client's hook words a lost reply in its own way", () => {
    const hooked = (words) => `import axios from "axios";
const http = axios.create();
http.interceptors.response.use(undefined, (error) => {
  if (error.response) throw new Error("Refused: " + error.response.status);
  throw new Error(${words});
});
export const post = async (path, body) => (await http.post(path, body)).data;`;
    const tool = agent('return await post("/refunds", { orderId, cents });', 'import { post } from "./api.ts";');
    cured({ "api.ts": hooked('"The shop: " + error.message'), "agent.ts": tool });
    refused({ "api.ts": hooked('"Keine Antwort"'), "agent.ts": tool }, /hides how the request failed/);
  });

  it("makes no step of a document whose ObjectId later code uses", () => {
    const mongo =
      'import { MongoClient } from "mongodb";\nconst tickets = new MongoClient("u").db().collection("tickets");';
    const using = (id) => `const made = await tickets.insertOne({ orderId });\nreturn { found: await look(${id}) };`;
    refused({ "agent.ts": agent(using("made.insertedId"), mongo, "openTicket") }, /more than data/);
    assertHolds(
      cured({ "agent.ts": agent(using("made.insertedId.toString()"), mongo, "openTicket") }).text,
      "guardStep(",
    );
  });

  it("is refused where one call serves a tool's reads too", () => {
    const body = `const response = await fetch("https://api.shop.test/payments", { method: "POST", body: JSON.stringify({ reason, cents }) });
    if (!response.ok) throw new Error("Refused");
    return response.json();`;
    const tool = agent(body).replace("reason: z.string()", 'reason: z.enum(["get-balance", "send-money"])');
    refused({ "agent.ts": tool }, /also serves the tool's reads/);
  });

  it("guards only the agent that is given this tool of a table", () => {
    const { text } = cured({
      "agent.ts": `import { generateText, tool } from "ai";
const all = { refund: tool({ execute: async ({ orderId, cents, reason }) => { ${REFUND} return { id }; } }), look };
export const ask = (prompt) => generateText({ model: "m", prompt, tools: { look: all.look } });
export const act = (prompt) => generateText({ model: "m", prompt, tools: { refund: all.refund } });`,
    });
    assertHolds(text, "tools: { look: all.look }", "guardTools({ refund: all.refund })");
  });

  it("imports the store by an alias of a folder where the file does so", () => {
    const tool = (from) => agent(`${REFUND}\nreturn { id, tax };`, `import { tax } from "${from}";`);
    const aliased = repairedWhole({
      "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./*"] } } }',
      "lib/tax/index.ts": "export const tax = 1;",
      ...withClients({ "agent.ts": tool("@/lib/tax") }),
    });
    assertHolds(aliased.text, 'import "@/store.ts";');
  });

  it("is refused for a tool that no framework is given", () => {
    const tool = `import { tool } from "ai";
import { Sms } from "unknown-sms";
export const sendSms = tool({ description: "Text a customer", execute: ({ to, text }) => new Sms().sendSms({ to, text }) });`;
    refused({ "tools.ts": tool }, /What runs this tool is out of sight/);
    const other =
      'import { generateText } from "ai";\nexport const ask = (prompt) => generateText({ prompt, tools: {} });';
    refused({ "tools.ts": tool, "ask.ts": other }, /What runs this tool is out of sight/);
  });
});

describe("the whole repair of a job", () => {
  const TRANSFER = `export const transferTo = (account, cents) =>
  stripe.transfers.create({ destination: account, amount: cents }, { idempotencyKey: crypto.randomUUID() });`;
  const USES_TRANSFER = 'import { transferTo } from "./pay.ts";';

  it("replaces a helper's random key, and guards each job that calls the helper", () => {
    const { changed } = cured(
      {
        "pay.ts": TRANSFER,
        "bonus.ts": worker("await transferTo(job.data.account, job.data.cents);", USES_TRANSFER),
        "prize.ts": worker("await transferTo(job.data.account, 500);", USES_TRANSFER),
      },
      false,
    );
    assertHolds(changed["pay.ts"], "keyed: true }, (key) =>", "{ idempotencyKey: key }");
    for (const name of ["bonus.ts", "prize.ts"]) assertHolds(changed[name], JOB);
  });

  it("names a loop's item where the helper is not told of it, and locks the rows that it picks", () => {
    const body = `const { rows } = await pool.query("select id, cents from sales where seller_id = $1 and not paid", [job.data.sellerId]);
  for (const sale of rows) await transferTo(job.data.account, sale.cents);
  await pool.query("update sales set paid = true where id = any($1)", [rows.map((row) => row.id)]);`;
    const { text } = cured({ "pay.ts": TRANSFER, "payout.ts": worker(body, USES_TRANSFER) });
    assertHolds(text, '{ action: "transferTo", params: { saleId: sale.id', "withLock(`sales:${job.data.sellerId}`");
  });

  it("is refused where a list is read again and its items have no id", () => {
    const body = `for (const row of await unpaid()) await stripe.transfers.create({ destination: "a", amount: row.cents });`;
    refused({ "payout.ts": worker(body, 'import { unpaid } from "ledger";') }, /cannot be told apart/);
  });

  it("gives a request helper the key of the step around its caller", () => {
    const courier = `const post = async (path, body) => {
  const headers = { "Idempotency-Key": crypto.randomUUID() };
  const response = await fetch(process.env.COURIER + path, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw Object.assign(new Error("Refused"), { status: response.status });
};
export const ship = (address) => post("/shipments", { address });`;
    const job = worker("await ship(job.data.address);", 'import { ship } from "./courier.ts";');
    const { text } = cured({ "courier.ts": courier, "job.ts": job });
    assertHolds(
      text,
      '"Idempotency-Key": stepKey()',
      'action: "POST /shipments", params: { address }, keyed: true',
      JOB,
    );
  });

  it("guards each job of a batch, inside the `try` that asks for it again", () => {
    const batch = (loop) =>
      `import PgBoss from "pg-boss";\nnew PgBoss("db").work("pay", async (jobs) => {\n${loop}\n});`;
    const pay = "await stripe.transfers.create({ destination: data.account, amount: data.cents });";
    const plain = cured({ "boss.ts": batch(`for (const { data } of jobs) {\nif (!data.cents) continue;\n${pay}\n}`) });
    assertHolds(plain.text, "{ data, id } of jobs) { await guardJob(id, async () => { if (!data.cents) return;");
    const caught = `for (const { id, data } of jobs) {\ntry {\n${pay}\n} catch (error) {\nawait boss.fail("pay", id, error);\n}\n}`;
    assertHolds(cured({ "boss.ts": batch(caught) }).text, "try { await guardJob(id, async () => {");
  });

  for (const [style, runner] of Object.entries({
    "a loop over it": `import PgBoss from "pg-boss";
for (const [name, run] of Object.entries(jobs)) new PgBoss("db").work(name, async ([job]) => run(job.data));`,
    "a look-up by name": `import { Worker } from "bullmq";
new Worker("work", async (job) => jobs[job.name](job.data));`,
  }))
    it(`guards a job from a table at ${style}`, () => {
      const { changed } = cured({
        "main.ts": `import { jobs } from "./table.ts";\n${runner}`,
        "table.ts": `import { tell } from "./tell.ts";\nexport const jobs = { "tell-crew": tell };`,
        "tell.ts": `export async function tell({ to }) {\n  await slack.chat.postMessage({ channel: to, text: "Hi" });\n}`,
      });
      assertHolds(changed["main.ts"], "guardJob(");
      assertHolds(changed["tell.ts"], "guardStep(");
    });

  it("puts no step into a helper that posts reads and writes to one address", () => {
    const rpc = `export async function rpc(method, params) {
  const res = await fetch(process.env.LEDGER_URL, { method: "POST", body: JSON.stringify({ method, params }) });
  if (!res.ok) throw Object.assign(new Error("refused"), { status: res.status });
  return res.json();
}
export const rates = () => rpc("getRates", {});`;
    const tool = agent(
      'return await rpc("createPayment", { orderId, cents });',
      'import { rpc } from "./rpc.ts";',
      "createPayment",
    );
    const { changed } = cured({ "rpc.ts": rpc, "agent.ts": tool });
    assert.equal(changed["rpc.ts"], undefined);
    assertHolds(changed["agent.ts"], "guardStep(", 'rpc("createPayment"');
  });

  it("does not throw in a helper whose other callers read the status", () => {
    const api = (other) => `export const wipe = async (id) => {
  const res = await fetch("https://depot.test/parcels/" + id, { method: "DELETE" });
  return res;
};
export async function wipeOld(id) {
  const res = await wipe(id);
  return ${other};
}`;
    const files = (other) => ({
      "api.ts": api(other),
      "drop.ts": 'import { wipe } from "./api.ts";\nexport async function drop(id) {\n  await wipe(id);\n}',
      "job.ts": worker("await drop(job.data.id);\n  await drop(job.data.next);", 'import { drop } from "./drop.ts";'),
    });
    assertHolds(repaired(files("id")).changed["api.ts"], "if (!res.ok) throw");
    assert.equal(repaired(files("res.ok")).changed["api.ts"], undefined);
  });

  it("checks the status in a helper for any request only while it has one caller", () => {
    const api = `const post = async (path, body) => {
  const res = await fetch("https://depot.test" + path, { method: "POST", body: JSON.stringify(body) });
  return res.json();
};
export const relabel = (id) => post("/parcels/" + id, { label: "new" });`;
    const job = worker("await relabel(job.data.id);", 'import { relabel } from "./api.ts";');
    assertHolds(cured({ "api.ts": api, "job.ts": job }).text, "if (!res.ok) throw");
    refused({ "api.ts": `${api}\nexport const ping = () => post("/ping", {});`, "job.ts": job }, /another file/);
  });

  it("reports a counter that is left out of the steps beside it, and makes it one", () => {
    const body = `return ${JOB} async () => {
    await pool.query("update members set visits = visits + 1 where id = $1", [job.data.memberId]);
    await guardStep({ action: "post" }, () => slack.chat.postMessage({ channel: "#a", text: "b" }));
  });`;
    const { text } = cured({ "job.ts": worker(body, 'import { guardJob, guardStep } from "surefoot-runtime";') });
    assertHolds(text, 'action: "UPDATE members"');
  });

  it("makes a step inside a helper's retry, which then counts as cured", () => {
    const sms = `import pRetry from "p-retry";
export const text = (to, body) => pRetry(() => slack.chat.postMessage({ channel: to, text: body }));`;
    const job = worker("await notify.text(job.data.to, job.data.body);", 'import * as notify from "./sms.ts";');
    assertHolds(cured({ "sms.ts": sms, "job.ts": job }).text, "pRetry(() => guardStep(", JOB);
  });
});

describe("a step's key", () => {
  it("is trusted only for as long as its provider keeps it", () => {
    const xero = 'import { XeroClient } from "xero-node";\nconst xero = new XeroClient();';
    const pay = "await xero.accountingApi.createPayment(job.data.tenantId, { amount: job.data.amount });";
    assertHolds(cured({ "job.ts": worker(pay, xero) }).text, "keyed: { forMs: 300000 }");
  });
});

describe("an import that a test has narrowed", () => {
  it("keeps its type inside a step", () => {
    const body = "if (!shop) return;\nawait shop.refunds.create({ charge: job.data.id });";
    const { text } = cured({
      "shop.ts": "export const shop = process.env.KEY ? stripe : null;",
      "job.ts": worker(body, 'import { shop } from "./shop.ts";'),
    });
    assertHolds(text, "const refunds = shop.refunds; await guardStep(");
  });
});

describe("a lock", () => {
  it("is named after the record, and leaves the other faults in sight", () => {
    const body = `const { rows } = await pool.query("select * from orders where id = $1", [orderId]);
    if (rows[0].status !== "paid") return { ok: false };
    await fetch(\`https://api.shop.test/charges/\${orderId}/refunds\`, { method: "POST" }).then((response) => {
      if (!response.ok) throw new Error("Refused");
    });
    await pool.query("update orders set status = 'refunded' where id = $1", [orderId]);
    return "Done!";`;
    const { text, left } = repaired({ "agent.ts": agent(body, "", "cancelOrder") }, false);
    assertHolds(text, "return await withLock(`orders:${orderId}`, async () => { const { rows }");
    assert.deepEqual(
      left.map(({ ruleId }) => ruleId),
      ["surefoot/require-idempotency-key", "surefoot/require-structured-result"],
    );
  });

  it("goes around a transaction, and not into it", () => {
    const body = `await prisma.$transaction(async (tx) => {
    const order = await tx.order.findUniqueOrThrow({ where: { id: job.data.orderId } });
    if (order.status !== "pending") return;
    await stripe.paymentIntents.create({ amount: order.cents, confirm: true });
    await tx.order.update({ where: { id: order.id }, data: { status: "paid" } });
  });`;
    const prisma = 'import { PrismaClient } from "@prisma/client";\nconst prisma = new PrismaClient();';
    const { text, risks } = cured({ "job.ts": worker(body, prisma) });
    assertHolds(text, "withLock(`order:${job.data.orderId}`, () => prisma.$transaction(");
    assert.match(risks, /second connection/);
  });

  it("covers the load and save of a file, whose new entry is then a step", () => {
    const body = `const all = JSON.parse(await readFile("data/refunds.json", "utf8"));
    ${REFUND}
    all.push({ id, cents });
    await writeFileAtomic("data/refunds.json", JSON.stringify(all));
    return { id };`;
    const imports = 'import { readFile } from "node:fs/promises";\nimport writeFileAtomic from "write-file-atomic";';
    const { text } = repaired({ "agent.ts": agent(body, imports) });
    assertHolds(text, 'withLock("refunds.json"', 'guardStep({ action: "save", ifUnknown: "retry" }');
  });
});

describe("a result", () => {
  it("is not made a success where its sentence denies one, or where only constants would be told", () => {
    for (const sentence of ['"Item not created"', '"Done!"']) {
      const body = `await pool.query("insert into notes (kind) values ('plain')");\nreturn ${sentence};`;
      assert.doesNotMatch(repaired({ "agent.ts": agent(body) }).text, /succeeded/);
    }
  });
});

describe("a step that would not hold", () => {
  const send = (more) => `async function send(action, body) {
  const reply = await fetch("https://api.shop.test/invoices", { method: "POST", body: JSON.stringify({ action, body }) });
  if (!reply.ok) throw Object.assign(new Error("Refused"), { status: reply.status });
  const data = await reply.json();
  ${more}
  return data;
}`;
  const tool = (helper) =>
    agent('const { id } = await send("add", { orderId });\nreturn { id };', helper, "createInvoice");

  it("goes around a helper that finds a refusal in the body, and not inside it", () => {
    const { text } = cured({ "agent.ts": tool(send('if (data.status === "error") throw new Error(data.text);')) });
    assert.match(text, /notApplied: unlessInDoubt[\s},]*\(\) =>\s*send\("add"/);
    assert.match(cured({ "agent.ts": tool(send("")) }).text, /\(\) =>\s*fetch\(/);
  });

  it("is not the cure for a retry of a write to the program's own store", () => {
    const insert = `await pRetry(() => pool.query("INSERT INTO orders (cents) VALUES ($1)", [cents]));\nreturn { orderId };`;
    const { text } = repaired({ "agent.ts": agent(insert, 'import pRetry from "p-retry";') });
    assert.match(text, /shouldRetry: isRefusal/);
  });

  it("tells apart the notes that a helper writes for its callers", () => {
    const note =
      'const note = (orderId, status) => pool.query("INSERT INTO receipts (id, status) VALUES (DEFAULT, $2) RETURNING $1", [orderId, status]);';
    const { text } = cured({ "agent.ts": agent(`${REFUND}\nawait note(orderId, "sent");\nreturn { id };`, note) });
    assertHolds(text, "params: { status, orderId }");
  });

  it("says that its client may send again by itself", () => {
    const post = "const { ts } = await slack.chat.postMessage({ channel: orderId, text: reason });\nreturn { ts };";
    assert.match(cured({ "agent.ts": agent(post) }).risks, /turn its retries off/);
  });

  it("is not called keyed for a caller whose request gets no key", () => {
    const request = `async function request(path, body, options = {}) {
  const headers = {};
  if (options.isKeyed) headers["Idempotency-Key"] = crypto.randomUUID();
  const reply = await fetch("https://api.shop.test" + path, { method: "POST", headers, body: JSON.stringify(body) });
  if (!reply.ok) throw Object.assign(new Error("Refused"), { status: reply.status });
  return reply.json();
}`;
    const body =
      'const { id } = await request("/refunds", { orderId }, { isKeyed: true });\nawait request("/labels", { orderId });\nreturn { id };';
    const { text } = repaired({ "agent.ts": agent(body, request) });
    assert.match(text, /POST \/refunds"[^)]*keyed: true/);
    assert.doesNotMatch(text, /POST \/labels"[^)]*keyed: true/);
  });

  it("is held back in a nested package that lacks the runtime", () => {
    const save =
      'import fs from "node:fs";\nexport const save = (all) => fs.writeFileSync("data/state.json", JSON.stringify(all));\nexport const load = () => State.parse(JSON.parse(fs.readFileSync("data/state.json", "utf8")));';
    assert.match(repairedWhole({ "state.ts": save }).text, /writeFileAtomicSync/);
    const { changed, left } = repairedWhole({ "runner/package.json": "{}", "runner/state.ts": save });
    assert.deepEqual(changed, {});
    assert.match(left[0].fixes[0].needs.join(), /runner\/package\.json/);
  });
});

describe("the whole repair of a job, across files", () => {
  const CARDS = `import { randomUUID } from "node:crypto";
export async function buyCard(order) {
  const reply = await fetch("https://cards.test/orders", { method: "POST", headers: { "Idempotency-Key": randomUUID() }, body: JSON.stringify(order) });
  if (!reply.ok) throw new Error("refused");
}`;
  // The caller's function spans the same offsets as the helper's key does in its own file.
  const buying = (loop) => ({
    "cards.ts": CARDS,
    "reward.ts": `import { buyCard } from "./cards.ts";
export async function reward({ cents, quantity }) {
  ${loop} await buyCard({ cents });
  console.log("${"bought ".repeat(40)}");
}`,
    "worker.ts": worker("await reward(job.data);", 'import { reward } from "./reward.ts";'),
  });

  it("keeps the equal turns of a counted loop apart, as steps", () => {
    const { text } = cured(buying("for (let count = 0; count < quantity; count++)"));
    assertHolds(text, JOB, '"Idempotency-Key": key');
    assert.doesNotMatch(text, /intentKey/);
  });

  it("gives no one key to a helper whose caller's turns cannot be told apart", () => {
    refused(buying("while (wantsMore())"), /cannot be told apart/);
  });

  const withStore = (last) => ({
    "env.ts": "export const env = { url: process.env.DATABASE_URL };",
    "store.ts": `import { configure } from "surefoot-runtime";
import { postgresStore } from "surefoot-runtime/postgres";
import { env } from "./env.ts";
let client;
const query = (text, values) => (client ??= connect(env.url)).query(text, values);
configure({ store: postgresStore({ query }) });
${last}`,
    "worker.ts": worker(`const { orderId, cents, reason } = job.data;\n${REFUND}`),
  });

  it("imports a store's module that reads the program's settings, but none that starts work", () => {
    assertHolds(cured(withStore("")).text, JOB, 'import "./store.ts";');
    assert.doesNotMatch(repaired(withStore("serve();")).text, /store\.ts/);
  });

  it("throws for a helper's failed mail, once the payment before it is a step", () => {
    const { text } = cured({
      "mail.ts": `export async function tell(to) {
  await resend.emails.send({ from: "a@shop.test", to, subject: "Refunded", text: "Done" });
}`,
      "worker.ts": worker(
        `const { orderId, cents, reason, email } = job.data;\n${REFUND}\nawait tell(email);`,
        'import { tell } from "./mail.ts";',
      ),
    });
    assertHolds(text, "if (error) throw new Error(");
  });
});

describe("a lock that all callers share", () => {
  const booking = (start) =>
    repairedWhole({
      "route.ts": `import { PrismaClient } from "@prisma/client";
const db = new PrismaClient();
export async function POST(request: Request) {
  const parsed = Booking.safeParse(await request.json());
  if (!parsed.data) return new Response(null, { status: 400 });
  const { start, end } = parsed.data;
  const clash = await db.reservation.findFirst({ where: { start: { lt: end }, end: { gt: start } } });
  if (clash) return new Response(null, { status: 409 });
  return Response.json(await db.reservation.create({ data: { start: ${start}, end } }));
}`,
    });

  it("starts at the read", () => assert.match(booking("start").text, /request\.json[^]*withLock\(/));

  it("is refused where it would also be held while a caller sends its request", () => {
    const { changed, left } = booking("parsed.data.start");
    assert.deepEqual([changed, left.length], [{}, 1]);
  });
});

describe("work that a claim strands when it fails", () => {
  const CLAIM = `const { rowCount } = await pool.query(
    "update orders set status = 'cancelled' where id = $1 and status = 'paid'", [job.data.id]);
  if (!rowCount) return;`;
  const PAY = "await stripe.refunds.create({ charge: job.data.id });";
  const LEDGER = 'await pool.query("insert into ledger (order_id) values ($1)", [job.data.id]);';
  const UNDO = `await pool.query("update orders set status = 'paid' where id = $1", [job.data.id]);`;
  const claiming = (body, before = "") => ({ "worker.ts": worker(`${before}${CLAIM}\n${body}`) });
  const isClean = (files) => assert.deepEqual(cured(files).changed, {});

  it("gets a step for the claim, and for all that the claim kept from a repeat", () => {
    const { text } = cured(claiming(`${PAY}\n${LEDGER}`), false);
    assertHolds(text, JOB, 'action: "UPDATE orders"', 'action: "refunds.create"', 'action: "INSERT ledger"');
  });

  it("has no fix where an earlier test would turn the retry away", () => {
    const look = `const { rows } = await pool.query("select status from orders where id = $1", [job.data.id]);
    if (rows[0].status !== "paid") return;\n`;
    refused(claiming(PAY, look), /Undo the claim/);
  });

  it("nor where the retry would repeat a call that is out of sight", () =>
    refused(claiming(`${PAY}\nawait job.data.then.run();`), /Undo the claim/));

  it("is none where the claim is given back", () =>
    isClean(claiming(`try { ${PAY} } catch (error) { ${UNDO} throw error; }`)));

  it("nor where the failure is passed over, and so brings no retry", () =>
    assert.deepEqual(repaired(claiming(`try { ${PAY} } catch (error) { await alarm(error); }`)).changed, {}));

  it("needs its other steps once the claim is one", () => {
    const claim = CLAIM.replace("await pool", 'await guardStep({ action: "claim" }, () => pool').replace("]);", "]));");
    const head = 'import { guardJob, guardStep } from "surefoot-runtime"; import "./store.ts";';
    const { text } = cured({ "worker.ts": worker(`return ${JOB} async () => { ${claim}\n${PAY} });`, head) });
    assertHolds(text, 'action: "refunds.create"');
  });
});

describe("a write that is sent with others", () => {
  const PAY = "await stripe.refunds.create({ charge: job.data.id });";

  it("has its step around the `exec` of its batch", () => {
    const body = `${PAY}\nconst batch = redis.multi().rpush("refunded", job.data.id);
    for (const sku of job.data.skus) batch.hincrby("stock", sku, 1);\nawait batch.exec();`;
    const { text } = repaired({ "worker.ts": worker(body, 'import Redis from "ioredis"; const redis = new Redis();') });
    assertHolds(text, "() => batch.exec())", 'of job.data.skus) batch.hincrby("stock", sku, 1);');
  });

  it("or around the transaction that a builder starts", () => {
    const body = `${PAY}\nawait db.transaction().execute(async (trx) => {
      await trx.insertInto("ledger").values({ order: job.data.id }).execute();\n});`;
    const { text } = cured({
      "worker.ts": worker(body, 'import { Kysely } from "kysely"; const db = new Kysely({});'),
    });
    assert.match(text, /\(\) =>\s+db\.transaction\(\)/);
  });
});

describe("a limit that is tested after a model's call", () => {
  const assessing = (options = "") => ({
    "worker.ts": worker(
      `const { id } = job.data;
  const { rows: [order] } = await pool.query("select refunded, total from orders where id = $1", [id]);
  const { text } = await generateText({ model: "m", prompt: id${options} });
  if (order.refunded + Number(text) > order.total) return;
  await stripe.refunds.create({ charge: id, amount: Number(text) }, { idempotencyKey: job.data.claimId });
  await pool.query("update orders set refunded = refunded + $2 where id = $1", [id, Number(text)]);`,
      'import { generateText } from "ai";',
    ),
  });

  it("gets a lock that is held while the model answers, which is unsafe", () => {
    assert.deepEqual(repaired(assessing(), false).changed, {});
    const { text, risks } = repaired(assessing());
    assertHolds(text, "withLock(`orders:${id}`");
    assert.match(risks, /held while the model answers/);
  });

  it("but not where the model has tools, which may need it", () =>
    assert.doesNotMatch(repaired(assessing(", tools")).text, /withLock/));
});
